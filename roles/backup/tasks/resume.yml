---
- name: Unpause the DAGs that the restore paused
  ansible.builtin.command:
    argv: "{{ backup_program + ['resume'] }}"
  register: backup_resumed
  changed_when: backup_resumed.stdout != '0'
