---
- name: Fetch the Git repositories
  airflow_hybrid.cluster.admin:
    command: repositories
    container: "{{ release_steps.migration }}"
  delegate_to: "{{ release_steps.hosts.control }}"
  run_once: true
