---
- name: Install, scale, release and upgrade
  ansible.builtin.import_playbook: playbooks/site.yml
