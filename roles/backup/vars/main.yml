---
backup_program: [python3, -I, /usr/local/lib/airflow-hybrid/backup.py]
