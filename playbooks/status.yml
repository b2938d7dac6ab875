---
- name: Validate the inventory
  ansible.builtin.import_playbook: validate.yml
  vars:
    plan_needs_files: false

- name: Show the status
  hosts: airflow_control:airflow_database:airflow_broker:airflow_workers:airflow_kubernetes_nodes:airflow_archive
  gather_facts: false
  become: true
  tasks:
    - name: Show the status
      ansible.builtin.import_role:
        name: airflow_hybrid.cluster.plan
        tasks_from: status
