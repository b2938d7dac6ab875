---
- name: Find the archive's units
  ansible.builtin.find:
    paths: /etc/systemd/system
    patterns: [airflow-archive.timer, airflow-archive.service, airflow-archive-server.service]
  register: archive_units

- name: Stop them, the timer first
  ansible.builtin.systemd_service:
    name: "{{ item | basename }}"
    state: stopped
    enabled: "{{ omit if item is search('archive.service') else false }}"
  loop: "{{ archive_units.files | map(attribute='path') | sort(reverse=true) }}"

- name: Remove the archive's settings
  ansible.builtin.file:
    path: /etc/airflow-hybrid-archive
    state: absent
