---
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
