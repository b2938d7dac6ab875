---
# Copy this folder, put in your hosts, and run: ansible-playbook -i YOUR_FOLDER site.yml
all:
  vars:
    ansible_user: admin  # needs sudo
    airflow_cluster_name: production
    airflow_url: https://airflow.example.com
    airflow_dags_dir: ../../examples/dags
    airflow_requirements: [pandas]
    # For pod tasks. Leave it out to run Celery alone.
    airflow_kubeconfig: ~/.kube/config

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
    worker1.example.com:
    worker2.example.com:
      airflow_worker_queues: [default, gpu]
