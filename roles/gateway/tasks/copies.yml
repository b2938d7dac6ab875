---
- name: Install the program that copies logs
  ansible.builtin.copy:
    src: "{{ item | basename }}"
    dest: "{{ item | dirname }}/"
    mode: "0644"
  loop: [/usr/local/lib/airflow-hybrid/copy_logs.py, /etc/systemd/system/airflow-log-copies.service]

- name: Tell it where the other gateways are
  ansible.builtin.copy:
    content: "{{ gateway_plan.log_copies | to_nice_json }}"
    dest: /etc/nginx/airflow-log-copies.json
    group: www-data
    mode: "0640"
  diff: false

- name: Run it
  airflow_hybrid.cluster.service:
    name: airflow-log-copies
    files: [/usr/local/lib/airflow-hybrid/copy_logs.py, /etc/nginx/airflow-log-copies.json]
