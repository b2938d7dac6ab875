---
- name: Run the backup program, to {{ backup_arguments | first }}
  ansible.builtin.command:
    argv: "{{ backup_program + backup_arguments }}"
  delegate_to: "{{ backup_host }}"
  run_once: true
  changed_when: true
  register: backup_result
