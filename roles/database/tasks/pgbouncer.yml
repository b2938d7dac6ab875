---
- name: Write the database's certificate
  ansible.builtin.copy:
    content: "{{ database_plan.tls }}"
    dest: /etc/pgbouncer/airflow.pem
    group: postgres
    mode: "0640"
  diff: false

- name: Configure PgBouncer
  ansible.builtin.template:
    src: "{{ item }}.j2"
    dest: /etc/pgbouncer/{{ item }}
    owner: root
    group: postgres
    mode: "0640"
  diff: false
  loop: [pgbouncer.ini, userlist.txt]

- name: Raise PgBouncer's limit of open files
  ansible.builtin.copy:
    src: limits.conf
    dest: /etc/systemd/system/pgbouncer.service.d/
    mode: "0644"

- name: Run PgBouncer
  airflow_hybrid.cluster.service:
    name: pgbouncer
    files: [/etc/pgbouncer/airflow.pem, /etc/pgbouncer/pgbouncer.ini, /etc/pgbouncer/userlist.txt]
    reload: true
    listens: "{{ database_plan.port | string }}"
