---
- name: Set the repository up, and make a base backup if one is due
  ansible.builtin.command:
    argv: "{{ archive_program + ['tend'] }}"
  delegate_to: "{{ item }}"
  run_once: true
  loop: "{{ archive_hosts }}"
  register: archive_tended
  changed_when: archive_tended.stdout != ''
