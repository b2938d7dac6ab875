---
- name: Stop the control components
  ansible.builtin.systemd_service:
    name: airflow@{{ item.1 }}
    state: stopped
  delegate_to: "{{ item.0 }}"
  run_once: true
  loop: "{{ release_running }}"
