---
- name: Drop the empty cluster that the package has made, on a host that is to copy the leader's
  airflow_hybrid.cluster.member:
    state: handed_over
    version: "{{ database_folder | basename }}"
  when: not database_founds

- name: Make etcd's folder
  ansible.builtin.file:
    path: /etc/etcd
    state: directory
    mode: "0755"

- name: Write the certificate with which the database hosts log in to one another
  ansible.builtin.copy:
    content: "{{ database_plan.member[item.part] }}"
    dest: "{{ item.dest }}"
    group: "{{ item.group }}"
    mode: "0640"
  diff: false
  loop:
    - {part: tls, dest: /etc/etcd/member.pem, group: etcd}
    - {part: ca, dest: /etc/etcd/ca.crt, group: etcd}
    - {part: tls, dest: /etc/patroni/member.pem, group: postgres}
    - {part: ca, dest: /etc/patroni/ca.crt, group: postgres}

- name: Configure etcd
  ansible.builtin.template:
    src: etcd.env.j2
    dest: /etc/default/etcd
    mode: "0644"

- name: Order the units, and have systemd start them again
  ansible.builtin.copy:
    src: "{{ item }}.conf"
    dest: /etc/systemd/system/{{ item }}.service.d/
    mode: "0644"
  loop: [etcd, patroni]

- name: Make this host a member of etcd, and no host that has left
  airflow_hybrid.cluster.etcd_member:
    name: "{{ database_plan.member.name }}"
    addresses: "{{ database_plan.member.addresses }}"
    may_found: "{{ not database_is_formed }}"
  throttle: 1

- name: Run etcd
  airflow_hybrid.cluster.service:
    name: etcd
    files: [/etc/default/etcd]
    listens: "2380"
  throttle: 1

- name: Take the data over from systemd, on the host that has it
  airflow_hybrid.cluster.member:
    state: handed_over
    version: "{{ database_folder | basename }}"
    keep_data: true
  when: database_founds

- name: Configure Patroni
  ansible.builtin.template:
    src: patroni.yml.j2
    dest: /etc/patroni/config.yml
    group: postgres
    mode: "0640"

- name: Give Patroni the settings that all hosts share
  airflow_hybrid.cluster.member:
    state: configured
    max_connections: "{{ database_plan.connections.max_connections }}"

- name: Run Patroni
  airflow_hybrid.cluster.service:
    name: patroni
    files: [/etc/patroni/config.yml, /etc/patroni/member.pem]
    reload: true
    listens: "8008"

- name: Wait until this host leads or follows, and restart it if a setting needs that
  airflow_hybrid.cluster.member:
    state: running
    max_connections: "{{ database_plan.connections.max_connections }}"
  throttle: 1
  register: database_member
