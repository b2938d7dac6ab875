---
- name: End the hold
  airflow_hybrid.cluster.admin:
    command: prepare
    arguments: {pool_slots: "{{ release_steps.pool_slots }}"}
    container: "{{ release_steps.migration }}"
  delegate_to: "{{ release_steps.hosts.control }}"
  run_once: true
