---
- name: Read the secrets, the record and the roster
  airflow_hybrid.cluster.stored:
  delegate_to: "{{ groups.airflow_control[0] }}"
  run_once: true
  any_errors_fatal: true
  no_log: true
  register: plan_stored
