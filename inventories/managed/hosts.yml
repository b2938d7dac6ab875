---
# Two control hosts and two workers, with a cloud's database, broker, bucket, registry and Kubernetes.
# Each setting is tested in the lab. This file has not been tried on a real cloud.
all:
  vars:
    ansible_user: admin
    airflow_cluster_name: production
    airflow_url: https://airflow.example.com
    airflow_dags_dir: ../../examples/dags

    airflow_database_url: postgresql://airflow@db.example.com/airflow
    airflow_broker_url: rediss://cache.example.com:6379/0
    airflow_log_bucket: https://s3.eu-west-1.amazonaws.com/example-airflow/logs
    airflow_log_bucket_region: eu-west-1
    # Define these in a file of Ansible Vault.
    airflow_database_password: "{{ vault_database_password }}"
    airflow_broker_password: "{{ vault_broker_password }}"
    airflow_fernet_key: "{{ vault_fernet_key }}"

    airflow_image_repository: registry.example.com/team/airflow
    airflow_registry_credential_helper: ecr-login

    airflow_kubeconfig: ~/.kube/config
    airflow_kubernetes_create_namespaces: false
    airflow_kubernetes_namespace: data-tasks
    airflow_kubernetes_release_namespace: data-system
    airflow_kubernetes_account_annotations:
      eks.amazonaws.com/role-arn: arn:aws:iam::123456789012:role/airflow-tasks

airflow_control:
  hosts:
    control[1:2].example.com:
airflow_workers:
  hosts:
    worker[1:2].example.com:
