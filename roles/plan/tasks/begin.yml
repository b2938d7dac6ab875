---
- name: Take the lease
  ansible.builtin.import_tasks: lease.yml

- name: Survey
  ansible.builtin.import_tasks: survey.yml
