---
# `make lab` starts a machine for each host here. Addresses are in 172.29.77.0/24.
airflow_control:
  hosts:
    control1: {ansible_host: 172.29.77.10}
airflow_database:
  hosts:
    db1: {ansible_host: 172.29.77.11}
airflow_broker:
  hosts:
    broker1: {ansible_host: 172.29.77.12}
airflow_workers:
  hosts:
    worker1: {ansible_host: 172.29.77.21}
    worker2: {ansible_host: 172.29.77.22}
airflow_kubernetes_nodes:
  hosts:
    k8s1: {ansible_host: 172.29.77.100}
