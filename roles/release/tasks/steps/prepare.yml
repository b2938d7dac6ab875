---
- name: Make a new database's tables, and set the admin's password and the pool
  airflow_hybrid.cluster.admin:
    command: prepare
    arguments: "{{ release_steps.prepare }}"
    container: "{{ release_steps.migration }}"
  delegate_to: "{{ release_steps.hosts.control }}"
  run_once: true
