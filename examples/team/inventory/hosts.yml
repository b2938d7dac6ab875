---
airflow_control:
  hosts:
    control1.example.com:
airflow_database:
  hosts:
    db1.example.com:
airflow_broker:
  hosts:
    broker1.example.com:
airflow_workers:
  hosts:
    worker[1:2].example.com:

all:
  vars:
    ansible_user: admin  # needs sudo
    airflow_kubeconfig: ~/.kube/config
