---
- name: List new workers for standby
  ansible.builtin.copy:
    content: "{{ release_steps.roster_before | to_nice_json }}"
    dest: /var/lib/airflow-hybrid/roster.json
    group: www-data
    mode: "0640"
  delegate_to: "{{ release_steps.hosts.control }}"
  run_once: true
