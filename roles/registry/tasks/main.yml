---
- name: Configure the registry
  ansible.builtin.copy:
    src: config.yml
    dest: /etc/docker/registry/config.yml
    mode: "0644"

- name: Let nginx reach the registry's socket
  ansible.builtin.copy:
    src: socket.conf
    dest: /etc/systemd/system/docker-registry.service.d/
    mode: "0644"

- name: Run the registry
  airflow_hybrid.cluster.service:
    name: docker-registry
    files: [/etc/docker/registry/config.yml, /etc/systemd/system/docker-registry.service.d/socket.conf]
    listens: /run/docker-registry/registry.sock

- name: Remove nginx's plaintext welcome page
  ansible.builtin.file:
    path: /etc/nginx/sites-enabled/default
    state: absent
  when: registry_plan.new_nginx

- name: Write the certificate for the cluster's own traffic
  ansible.builtin.copy:
    content: "{{ registry_plan.tls }}"
    dest: /etc/nginx/airflow-internal.pem
    mode: "0600"
  diff: false

- name: Write the registry's logins
  ansible.builtin.copy:
    content: "{{ registry_plan.users }}"
    dest: /etc/nginx/airflow-registry.htpasswd
    group: www-data
    mode: "0640"
  diff: false

- name: Put nginx in front of the registry
  ansible.builtin.template:
    src: nginx.conf.j2
    dest: /etc/nginx/conf.d/airflow-registry.conf
    mode: "0644"

- name: Run nginx
  airflow_hybrid.cluster.service:
    name: nginx
    files: [/etc/nginx/airflow-internal.pem, /etc/nginx/conf.d/airflow-registry.conf]
    reload: true
    revive: true
    listens: "{{ registry_plan.port | string }}"
