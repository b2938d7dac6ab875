---
- name: Refuse a time that the archive does not cover
  ansible.builtin.command:
    argv: "{{ archive_program + ['check', archive_time] }}"
  delegate_to: "{{ archive_host }}"
  run_once: true
  any_errors_fatal: true
  check_mode: false
  changed_when: false
