---
- name: Write the broker's certificate
  ansible.builtin.copy:
    content: "{{ broker_plan.tls }}"
    dest: /etc/rabbitmq/airflow.pem
    group: rabbitmq
    mode: "0640"
  diff: false

- name: Configure RabbitMQ
  ansible.builtin.template:
    src: "{{ item }}.j2"
    dest: /etc/rabbitmq/{{ item }}
    owner: root
    group: rabbitmq
    mode: "0640"
  diff: false
  loop: [rabbitmq.conf, rabbitmq-env.conf, airflow.json]

- name: Keep Erlang's port mapper off the network
  ansible.builtin.copy:
    src: airflow-hybrid.conf
    dest: /etc/systemd/system/epmd.socket.d/
    mode: "0644"

- name: Run RabbitMQ
  airflow_hybrid.cluster.service:
    name: rabbitmq-server
    files: [/etc/rabbitmq/airflow.pem, /etc/rabbitmq/rabbitmq.conf, /etc/rabbitmq/rabbitmq-env.conf, /etc/rabbitmq/airflow.json]
    revive: true
    listens: "{{ broker_plan.port | string }}"
