---
- name: Run PostgreSQL
  ansible.builtin.import_tasks: postgresql.yml

- name: Run PgBouncer
  ansible.builtin.import_tasks: pgbouncer.yml
