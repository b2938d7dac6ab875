---
- name: Validate the inventory
  ansible.builtin.import_playbook: validate.yml

- name: Open the backup
  hosts: airflow_control:airflow_database:airflow_broker:airflow_workers:airflow_kubernetes_nodes
  gather_facts: false
  become: true
  roles: [airflow_hybrid.cluster.restore]

- name: Deploy with what it holds
  ansible.builtin.import_playbook: site.yml
