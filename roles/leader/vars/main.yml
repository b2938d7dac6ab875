---
leader_program: [/usr/local/lib/airflow-hybrid/follow_leader.py, /usr/local/lib/airflow-hybrid/local_patroni.py]
