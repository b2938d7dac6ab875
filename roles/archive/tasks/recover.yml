---
- name: Recover the database in a scratch server, and dump it
  ansible.builtin.command:
    argv: "{{ archive_program + ['recover', archive_time, archive_dump] }}"
  changed_when: true
  register: archive_recovered

- name: Say what was recovered
  ansible.builtin.debug:
    msg: "{{ archive_recovered.stdout }}"
  when: not ansible_check_mode
