---
- name: Stop the timer
  ansible.builtin.systemd_service:
    name: airflow-backup.timer
    state: stopped
    enabled: false

- name: Remove the backups' settings
  ansible.builtin.file:
    path: /etc/airflow-hybrid-backup.json
    state: absent
