---
- name: Release the DAGs
  hosts: airflow_control:localhost
  gather_facts: false
  become: true
  tasks:
    - name: Read the inventory
      ansible.builtin.import_role:
        name: airflow_hybrid.cluster.plan
        tasks_from: inventory
        rolespec_validate: false
      vars:
        plan_needs_files: false

    - name: Take the lease
      ansible.builtin.import_role:
        name: airflow_hybrid.cluster.plan
        tasks_from: lease
        rolespec_validate: false

    - name: Read the record
      ansible.builtin.import_role:
        name: airflow_hybrid.cluster.plan
        tasks_from: stored
        rolespec_validate: false

    - name: Release the DAGs
      ansible.builtin.import_role:
        name: airflow_hybrid.cluster.dags
        rolespec_validate: false
      vars:
        dags_stored: "{{ plan_stored }}"
