---
- name: Validate the inventory
  ansible.builtin.import_playbook: validate.yml
  vars:
    plan_needs_files: false

- name: Go on after a restore
  hosts: airflow_database:airflow_control
  gather_facts: false
  become: true
  tasks:
    - name: Find the database's leader
      ansible.builtin.import_role:
        name: airflow_hybrid.cluster.plan
        tasks_from: stored
        rolespec_validate: false

    - name: Unpause the DAGs that the restore paused
      ansible.builtin.include_role:
        name: airflow_hybrid.cluster.backup
        tasks_from: resume
      when: inventory_hostname == plan_stored.inventory.backups
