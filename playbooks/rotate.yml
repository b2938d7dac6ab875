---
- name: Run the current release with new passwords, keys and certificates
  ansible.builtin.import_playbook: site.yml
  vars:
    plan_rotate: true
