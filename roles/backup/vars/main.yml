---
backup_program: [python3, -I, /usr/local/lib/airflow-hybrid/backup.py]
backup_host: "{{ groups.airflow_database[0] }}"
