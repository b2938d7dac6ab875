---
- name: Validate the inventory
  ansible.builtin.import_playbook: validate.yml
  vars:
    plan_needs_files: false

- name: Check that no host is away
  hosts: &cluster airflow_database:airflow_broker:airflow_control:airflow_workers
  gather_facts: false
  become: true
  any_errors_fatal: true
  tasks:
    - name: Take the lease, and survey
      ansible.builtin.import_role:
        name: airflow_hybrid.cluster.plan
        tasks_from: begin

    - name: Refuse to take a second host away
      ansible.builtin.assert:
        that: plan_stored.inventory.away | length == 0
        fail_msg: "{{ plan_stored.inventory.away | join(', ') }} cannot be reached, so no other host was restarted."
        quiet: true
      run_once: true

- name: Restart the hosts one by one
  hosts: *cluster
  gather_facts: false
  become: true
  serial: 1
  any_errors_fatal: true
  tasks:
    # For each host, since a reboot drops it.
    - name: Take the lease
      ansible.builtin.import_role:
        name: airflow_hybrid.cluster.plan
        tasks_from: lease

    - name: Restart
      ansible.builtin.import_role:
        name: airflow_hybrid.cluster.restart
      vars:
        restart_inventory: "{{ plan_input.inventory }}"
      when: plan_facts[inventory_hostname] is not none
