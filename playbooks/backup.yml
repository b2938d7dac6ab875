---
- name: Validate the inventory
  ansible.builtin.import_playbook: validate.yml
  vars:
    plan_needs_files: false

- name: Make a backup and fetch it
  hosts: airflow_database:airflow_control
  gather_facts: false
  become: true
  tasks:
    - name: Find the database's leader
      ansible.builtin.import_role:
        name: airflow_hybrid.cluster.plan
        tasks_from: stored
        rolespec_validate: false

    - name: Make a backup and fetch it
      ansible.builtin.include_role:
        name: airflow_hybrid.cluster.backup
        tasks_from: fetch
      vars:
        backup_inventory: "{{ plan_input.inventory }}"
      when: inventory_hostname == plan_stored.inventory.backups
