---
- name: Validate the inventory
  ansible.builtin.import_playbook: validate.yml
  vars:
    plan_needs_files: false

- name: Remove Airflow
  hosts: airflow_control:airflow_database:airflow_broker:airflow_workers:airflow_kubernetes_nodes:airflow_archive
  gather_facts: false
  become: true
  tasks:
    - name: Take the lease, and survey
      ansible.builtin.import_role:
        name: airflow_hybrid.cluster.plan
        tasks_from: begin

    - name: Remove Airflow
      ansible.builtin.import_role:
        name: airflow_hybrid.cluster.uninstall
      vars:
        uninstall_inventory: "{{ plan_stored.inventory }}"
        uninstall_facts: "{{ plan_facts }}"
        uninstall_stored: "{{ plan_stored }}"
