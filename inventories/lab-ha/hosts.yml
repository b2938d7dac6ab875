---
# `make demo-ha` starts a machine for each host here. Any one of the three core hosts may be lost.
core:
  hosts:
    core1: {ansible_host: 172.29.77.31}
    core2: {ansible_host: 172.29.77.32}
    core3: {ansible_host: 172.29.77.33}
airflow_control:
  children: {core: }
airflow_database:
  children: {core: }
airflow_broker:
  children: {core: }
airflow_workers:
  hosts:
    worker1: {ansible_host: 172.29.77.21}
    worker2: {ansible_host: 172.29.77.22}
airflow_kubernetes_nodes:
  hosts:
    k8s1: {ansible_host: 172.29.77.100}
