---
- name: Write the broker's certificate
  ansible.builtin.copy:
    content: "{{ broker_plan.tls }}"
    dest: /etc/redis/airflow.pem
    group: redis
    mode: "0640"
  diff: false

- name: Configure Redis
  ansible.builtin.template:
    src: redis.conf.j2
    dest: /etc/redis/redis.conf
    owner: root
    group: redis
    mode: "0640"
  diff: false

- name: Start and stop Redis with the pooler on the database's leader
  when: broker_follows
  block:
    - name: Stop it with the pooler
      ansible.builtin.copy:
        src: follows.conf
        dest: /etc/systemd/system/redis-server.service.d/
        mode: "0644"

    - name: Start it with the pooler
      ansible.builtin.copy:
        src: wants-redis.conf
        dest: /etc/systemd/system/pgbouncer.service.d/
        mode: "0644"

- name: Part Redis from the pooler
  ansible.builtin.file:
    path: /etc/systemd/system/{{ item }}
    state: absent
  loop: [redis-server.service.d/follows.conf, pgbouncer.service.d/wants-redis.conf]
  when: not broker_follows

- name: Run Redis
  airflow_hybrid.cluster.service:
    name: redis-server
    files: [/etc/redis/airflow.pem, /etc/redis/redis.conf]
    listens: "{{ broker_plan.port | string }}"
    elected: "{{ broker_plan.is_one_of_several }}"

- name: Run it on one of the broker hosts
  ansible.builtin.include_role: {name: airflow_hybrid.cluster.leader}
  vars:
    leader_unit: redis-server
    leader_choice: "{{ broker_plan.election }}"
  when: broker_plan.election is not none
