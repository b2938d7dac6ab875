---
- name: Make the folders
  ansible.builtin.file:
    path: "{{ item }}"
    state: directory
    mode: "0755"
  loop: "{{ host_plan.folders }}"

# Before anything uses them, so that an interrupted run finds the same ones again.
- name: Keep a new cluster's secrets
  ansible.builtin.import_tasks: secrets.yml
  vars:
    host_secrets: "{{ host_plan.first_secrets }}"
  when: host_plan.first_secrets is not none

- name: Mark the host as this cluster's
  ansible.builtin.copy:
    content: "{{ host_plan.owner | to_nice_json }}"
    dest: /var/lib/airflow-hybrid/owner.json
    mode: "0644"
  when: host_plan.owner is not none

# policy_rc_d keeps each service from starting with its package's open defaults.
- name: Install the packages
  ansible.builtin.apt:
    name: "{{ host_plan.packages }}"
    install_recommends: false
    update_cache: true
    policy_rc_d: 101
  environment: "{{ host_plan.proxy }}"
  when: host_plan.packages | length > 0

- name: Trust the cluster's registry
  ansible.builtin.copy:
    content: "{{ host_plan.ca }}"
    dest: "{{ item }}/ca.crt"
    mode: "0644"
  loop: "{{ host_plan.lacking_ca }}"

- name: Tell containerd that any gateway has the images
  ansible.builtin.template:
    src: hosts.toml.j2
    dest: "{{ item.key }}/hosts.toml"
    mode: "0644"
  loop: "{{ host_plan.mirrors | dict2items }}"

# Also where it is not installed yet. On Ubuntu it restarts services after each unattended upgrade.
- name: Keep needrestart from restarting the containers
  ansible.builtin.copy:
    src: needrestart/airflow-hybrid.conf
    dest: /etc/needrestart/conf.d/
    mode: "0644"
  when: host_plan.docker

- name: Run Docker
  airflow_hybrid.cluster.service:
    name: docker
    listens: /run/docker.sock
  when: host_plan.docker

- name: Write the unit that keeps the DAG files of a worker, or of a scheduler that runs tasks
  ansible.builtin.copy:
    src: airflow-dags@.service
    dest: /etc/systemd/system/airflow-dags@.service
    mode: "0644"
  when: host_plan.docker

- name: Write the control components' unit, and the command airflow
  ansible.builtin.copy:
    src: "{{ item.src }}"
    dest: "{{ item.dest }}"
    mode: "{{ item.mode }}"
  loop:
    - {src: airflow@.service, dest: /etc/systemd/system/airflow@.service, mode: "0644"}
    - {src: scheduler/airflow-hybrid.conf, dest: /etc/systemd/system/airflow@scheduler.service.d/, mode: "0644"}
    - {src: airflow_command.py, dest: /usr/local/sbin/airflow, mode: "0755"}
  loop_control:
    label: "{{ item.dest }}"
  when: host_plan.control
