---
- name: Wait for tasks that have started since, and that the release would kill
  airflow_hybrid.cluster.admin:
    command: wait
    arguments: "{{ release_steps.at_risk }}"
    container: "{{ release_steps.migration }}"
  delegate_to: "{{ release_steps.hosts.control }}"
  run_once: true
