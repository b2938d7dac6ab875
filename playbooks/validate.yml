---
# localhost is here so that an empty inventory is refused too. No host is contacted.
- name: Validate the inventory
  hosts: all:localhost
  gather_facts: false
  tasks:
    - name: Read the inventory
      ansible.builtin.import_role:
        name: airflow_hybrid.cluster.plan
        tasks_from: inventory
        rolespec_validate: false
