---
backup_program: [python3, -I, /usr/local/lib/airflow-hybrid/backup.py]
backup_host: "{{ plan_input.inventory.backups }}"
