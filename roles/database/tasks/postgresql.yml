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

- name: Run PostgreSQL
  airflow_hybrid.cluster.service:
    name: postgresql@{{ database_folder | basename }}-main
    files: >-
      {{ [database_folder ~ '/main/conf.d/airflow.conf']
         + ([database_folder ~ '/main/conf.d/archive.conf'] if database_plan.archive is defined else []) }}
    revive: true
    listens: "5432"

# It runs nothing, and is otherwise inactive until the first reboot. Airflow's units stop before it.
- name: Start the unit that stands for all of PostgreSQL
  ansible.builtin.systemd_service:
    name: postgresql
    state: started

- name: Make the roles and databases
  become: true
  become_user: postgres
  block:
    # A failed statement would put the password in the server's log.
    - name: Make the roles
      community.postgresql.postgresql_user:
        name: "{{ item }}"
        password: "{{ database_plan.passwords[item] }}"
      environment:
        PGOPTIONS: -c log_min_error_statement=panic
      loop: "{{ database_roles }}"

    - name: Make the databases
      community.postgresql.postgresql_db:
        name: "{{ item }}"
        owner: "{{ item }}"
        encoding: UTF8
        template: template0
        lc_collate: C.UTF-8
        lc_ctype: C.UTF-8
      loop: "{{ database_roles }}"

    - name: Keep other roles out of them
      community.postgresql.postgresql_privs:
        login_db: postgres
        type: database
        objs: "{{ database_roles | join(',') }}"
        roles: PUBLIC
        privs: ALL
        state: absent
