---
archive_program: [python3, -I, /usr/local/lib/airflow-hybrid/archive.py]
archive_work: /var/lib/postgresql/airflow-archive
