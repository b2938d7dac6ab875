---
- name: Validate the inventory
  ansible.builtin.import_playbook: validate.yml
  vars:
    plan_needs_files: false

- name: Remove Airflow
  hosts: airflow_control:airflow_database:airflow_broker:airflow_workers:airflow_kubernetes_nodes
  gather_facts: false
  become: true
  roles: [airflow_hybrid.cluster.uninstall]
