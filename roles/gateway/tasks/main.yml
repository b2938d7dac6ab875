---
# Backups are encrypted, and readable so that Ansible can fetch one as a stream.
- name: Make the folders for logs and backups
  ansible.builtin.file:
    path: /var/lib/airflow-hybrid/{{ item.key }}
    state: directory
    owner: www-data
    group: www-data
    mode: "{{ item.value }}"
  loop: "{{ {'logs': '0700', 'backup-copies': '0755'} | dict2items }}"

- name: Write the log store's logins
  ansible.builtin.copy:
    content: "{{ gateway_plan.users }}"
    dest: /etc/nginx/airflow-logs.htpasswd
    group: www-data
    mode: "0640"
  diff: false

- name: Install the disk guard
  ansible.builtin.copy:
    src: "{{ item | basename }}"
    dest: "{{ item | dirname }}/"
    mode: "0644"
  loop: &guard [/usr/local/lib/airflow-hybrid/log_guard.py, /etc/systemd/system/airflow-log-guard.service]

- name: Run the disk guard
  airflow_hybrid.cluster.service:
    name: airflow-log-guard
    files: *guard

- name: Delete old logs
  ansible.builtin.import_tasks: retention.yml

- name: Write the certificate that people see
  ansible.builtin.copy:
    content: "{{ gateway_plan.tls }}"
    dest: /etc/nginx/airflow.pem
    mode: "0600"
  diff: false

- name: Put nginx in front of Airflow and the log store
  ansible.builtin.template:
    src: nginx.conf.j2
    dest: /etc/nginx/conf.d/airflow.conf
    mode: "0600"
  diff: false

- name: Run nginx
  airflow_hybrid.cluster.service:
    name: nginx
    files: [/etc/nginx/airflow.pem, /etc/nginx/conf.d/airflow.conf]
    reload: true
    listens: "{{ gateway_plan.internal | string }}"

- name: Copy the other gateways' logs
  ansible.builtin.include_tasks: copies.yml
  when: gateway_plan.log_copies is not none
