---
backup_program: [python3, -BEs, /usr/local/lib/airflow-hybrid/backup.py]
