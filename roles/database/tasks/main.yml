---
- name: Configure PostgreSQL
  ansible.builtin.import_tasks: configure.yml

- name: Run PostgreSQL, by itself or under Patroni
  ansible.builtin.include_tasks: "{{ 'member' if database_plan.member else 'alone' }}.yml"

- name: Make the roles and databases
  ansible.builtin.import_tasks: roles.yml
  when: database_plan.member is none or database_member.leads

- name: Run PgBouncer
  ansible.builtin.import_tasks: pgbouncer.yml
