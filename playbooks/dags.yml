---
- name: Release the DAGs
  hosts: airflow_control[0]:localhost
  gather_facts: false
  tasks:
    - name: Read the inventory
      ansible.builtin.import_role:
        name: airflow_hybrid.cluster.plan
        tasks_from: inventory
        rolespec_validate: false
      vars:
        plan_needs_files: false

    - name: Release the DAGs
      ansible.builtin.import_role:
        name: airflow_hybrid.cluster.dags
      vars:
        dags_inventory: "{{ plan_input.inventory }}"
