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

- name: Have PgBouncer let go of its clients at once
  ansible.builtin.copy:
    src: follows.conf
    dest: /etc/systemd/system/pgbouncer.service.d/
    mode: "0644"
  when: database_plan.member is not none

- name: Run PgBouncer
  airflow_hybrid.cluster.service:
    name: pgbouncer
    files: [/etc/pgbouncer/airflow.pem, /etc/pgbouncer/pgbouncer.ini, /etc/pgbouncer/userlist.txt]
    reload: true
    listens: "{{ database_plan.port | string }}"
    elected: "{{ database_plan.member is not none }}"

- name: Run it only on the leader
  ansible.builtin.include_role: {name: airflow_hybrid.cluster.leader}
  vars:
    leader_unit: pgbouncer
    leader_choice: {member: "{{ database_plan.member.name }}", data: "{{ database_data }}"}
  when: database_plan.member is not none

- name: Wait until the leader takes clients
  ansible.builtin.wait_for:
    port: "{{ database_plan.port }}"
    timeout: 60
  when: database_plan.member is not none and database_member.leads
