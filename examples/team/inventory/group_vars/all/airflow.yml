---
airflow_dags_dir: ../dags
airflow_requirements: [pandas==2.3.3]

airflow_connections:
  warehouse:
    conn_type: postgres
    host: "{{ warehouse_host }}"
    schema: "{{ warehouse_user }}"
    login: "{{ warehouse_user }}"
    password: "{{ warehouse_password }}"
airflow_pools:
  warehouse: 2
