---
- name: Install the backup program and its timer
  ansible.builtin.copy:
    src: "{{ item | basename }}"
    dest: "{{ item | dirname }}/"
    mode: "0644"
  loop:
    - /usr/local/lib/airflow-hybrid/backup.py
    - /etc/systemd/system/airflow-backup.service
    - /etc/systemd/system/airflow-backup.timer

- name: Configure the backups
  ansible.builtin.copy:
    content: "{{ plan_site.backup | to_nice_json }}"
    dest: /etc/airflow-hybrid-backup.json
    mode: "0600"
  diff: false

- name: Run the timer
  airflow_hybrid.cluster.service:
    name: airflow-backup.timer
