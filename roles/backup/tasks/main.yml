---
- name: Make the folder for what the program shares with the chart
  ansible.builtin.file:
    path: /usr/local/lib/airflow-hybrid/services
    state: directory
    mode: "0755"

- name: Install the statements of a restore
  ansible.builtin.copy:
    content: "{{ backup_plan.restoring }}"
    dest: /usr/local/lib/airflow-hybrid/services/restoring.py
    mode: "0644"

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
    content: "{{ backup_plan.settings | to_nice_json }}"
    dest: /etc/airflow-hybrid-backup.json
    mode: "0600"
  diff: false

- name: Run the timer
  airflow_hybrid.cluster.service:
    name: airflow-backup.timer

- name: Report the backups and the disk, for the metrics
  when: backup_plan.settings.reports is not none
  block:
    - name: Install the reporter
      ansible.builtin.copy:
        src: "{{ item | basename }}"
        dest: "{{ item | dirname }}/"
        mode: "0644"
      loop: &reporter [/usr/local/lib/airflow-hybrid/report.py, /etc/systemd/system/airflow-report.service]

    - name: Run the reporter
      airflow_hybrid.cluster.service:
        name: airflow-report
        files: *reporter
