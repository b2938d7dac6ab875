---
- name: Run the API server, the scheduler and the triggerer
  airflow_hybrid.cluster.components:
    names: "{{ release_steps.first_components }}"
    stand_in: "{{ release_steps.stand_in }}"
    containers: "{{ release_steps.control }}"
    scheduler_files: "{{ release_chart.scheduler_files | default({}) }}"
    logins: "{{ release_steps.logins }}"
  delegate_to: "{{ release_steps.hosts.control }}"
  run_once: true
  register: release_components

# One at a time, so that the others go on serving.
- name: Run them on the other control hosts
  airflow_hybrid.cluster.components:
    names: "{{ release_steps.other_components[item] }}"
    containers: "{{ release_steps.control }}"
    scheduler_files: "{{ release_chart.scheduler_files | default({}) }}"
    logins: "{{ release_steps.logins }}"
  delegate_to: "{{ item }}"
  run_once: true
  loop: "{{ release_steps.other_components | list }}"
