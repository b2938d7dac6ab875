---
- name: Make the log store's folder
  ansible.builtin.file:
    path: /var/lib/airflow-hybrid/logs
    state: directory
    owner: www-data
    group: www-data
    mode: "0700"

- name: Write the log store's logins
  ansible.builtin.copy:
    content: "{{ plan_site.log_users }}"
    dest: /etc/nginx/airflow-logs.htpasswd
    group: www-data
    mode: "0640"
  diff: false

- name: Put nginx in front of Airflow and the log store
  ansible.builtin.template:
    src: nginx.conf.j2
    dest: /etc/nginx/conf.d/airflow.conf
    mode: "0644"

- name: Run nginx
  airflow_hybrid.cluster.service:
    name: nginx
    files: [/etc/nginx/conf.d/airflow.conf]
    reload: true
    listens: "{{ plan_site.plan.ports.internal | string }}"
