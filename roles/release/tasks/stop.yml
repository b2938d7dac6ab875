---
- name: Stop the control components
  ansible.builtin.systemd_service:
    name: airflow@{{ item }}
    state: stopped
  delegate_to: "{{ release_control }}"
  run_once: true
  loop: "{{ release_component_names | intersect(hostvars[release_control].plan_survey.host.containers) }}"
