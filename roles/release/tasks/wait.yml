---
- name: Wait for tasks that the release would kill
  airflow_hybrid.cluster.admin:
    command: wait
    arguments: "{{ release_steps.at_risk }}"
  delegate_to: "{{ release_control }}"
  run_once: true
  when: release_steps.at_risk is not none
