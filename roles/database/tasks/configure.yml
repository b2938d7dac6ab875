---
- name: Find PostgreSQL's configuration
  ansible.builtin.find:
    paths: /etc/postgresql
    patterns: main
    file_type: directory
    recurse: true
    depth: 2
  register: database_clusters

- name: Configure PostgreSQL
  ansible.builtin.template:
    src: postgresql.conf.j2
    dest: "{{ database_folder }}/main/conf.d/airflow.conf"
    mode: "0644"

- name: Configure the archiving
  ansible.builtin.include_role:
    name: airflow_hybrid.cluster.archive
    tasks_from: postgresql
  vars:
    archive_settings: "{{ database_plan.archive }}"
    archive_conf_folder: "{{ database_folder }}/main/conf.d"
  when: database_plan.archive is defined
