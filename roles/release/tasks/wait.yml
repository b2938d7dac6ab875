---
- name: Wait for tasks that the release would kill
  airflow_hybrid.cluster.admin:
    command: wait
    arguments: "{{ release_steps.at_risk }}"
    # Until the database has its new settings, the running scheduler's are the ones that open it.
    container: "{{ omit if release_judging | default(false) else release_steps.migration }}"
  delegate_to: "{{ release_control }}"
  run_once: true
  when: release_steps.at_risk is not none
