---
- name: Remove the rule that deletes logs by their age alone
  ansible.builtin.file:
    path: /etc/tmpfiles.d/airflow-logs.conf
    state: absent

- name: Install the logs' retention
  ansible.builtin.copy:
    content: "{{ gateway_plan.retention_program }}"
    dest: /usr/local/lib/airflow-hybrid/log_retention.py
    mode: "0644"

- name: Set how long logs are kept
  ansible.builtin.template:
    src: airflow-log-retention.service.j2
    dest: /etc/systemd/system/airflow-log-retention.service
    mode: "0644"

- name: Run the logs' retention
  airflow_hybrid.cluster.service:
    name: airflow-log-retention
    files: [/usr/local/lib/airflow-hybrid/log_retention.py, /etc/systemd/system/airflow-log-retention.service]
