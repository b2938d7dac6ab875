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

- name: Run Redis
  airflow_hybrid.cluster.service:
    name: redis-server
    files: [/etc/redis/airflow.pem, /etc/redis/redis.conf]
    listens: "{{ broker_plan.port | string }}"
