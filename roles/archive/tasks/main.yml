---
- name: Make the program's folder
  ansible.builtin.file:
    path: /usr/local/lib/airflow-hybrid
    state: directory
    mode: "0755"

- name: Install the archive's program and units
  ansible.builtin.copy:
    src: "{{ item | basename }}"
    dest: "{{ item | dirname }}/"
    mode: "0644"
  loop:
    - /usr/local/lib/airflow-hybrid/archive.py
    - /etc/systemd/system/airflow-archive.service
    - /etc/systemd/system/airflow-archive.timer
    - /etc/systemd/system/airflow-archive-server.service

- name: Make the archive's folders
  ansible.builtin.file:
    path: "{{ item }}"
    state: directory
    owner: postgres
    group: postgres
    mode: "0700"
  loop: "{{ [archive_work, archive_plan.repository, '/etc/airflow-hybrid-archive'] | select }}"

# pgBackRest takes a key only from a file that its own user owns and no other can read.
- name: Configure pgBackRest
  ansible.builtin.copy:
    content: "{{ archive_plan.files[item] }}"
    dest: /etc/airflow-hybrid-archive/{{ item }}
    owner: postgres
    group: postgres
    mode: "0600"
  diff: false
  loop: "{{ archive_plan.files | list }}"

- name: Stop pgBackRest's server, which a bucket does not need
  ansible.builtin.systemd_service:
    name: airflow-archive-server
    state: stopped
    enabled: false
  when: archive_plan.port is none and not ansible_check_mode

- name: Remove the settings for an earlier place of the archive
  ansible.builtin.file:
    path: /etc/airflow-hybrid-archive/{{ item }}
    state: absent
  loop: "{{ archive_plan.stale }}"

- name: Run pgBackRest's server
  airflow_hybrid.cluster.service:
    name: airflow-archive-server
    files:
      - /etc/systemd/system/airflow-archive-server.service
      - /etc/airflow-hybrid-archive/server.conf
      - /etc/airflow-hybrid-archive/host.pem
      - /etc/airflow-hybrid-archive/ca.crt
    listens: "{{ archive_plan.port | string }}"
  when: archive_plan.port is not none

- name: Run the archive's timer
  airflow_hybrid.cluster.service:
    name: airflow-archive.timer
