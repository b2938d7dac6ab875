---
- name: Validate the inventory
  ansible.builtin.import_playbook: validate.yml

- name: Plan
  hosts: &cluster airflow_control:airflow_database:airflow_broker:airflow_workers:airflow_kubernetes_nodes
  gather_facts: false
  become: true
  roles: [airflow_hybrid.cluster.plan]

- name: Prepare the hosts
  hosts: *cluster
  gather_facts: false
  become: true
  any_errors_fatal: true
  roles:
    - role: airflow_hybrid.cluster.host
      when: inventory_hostname in plan_site.plan.hosts

- name: Bake the image
  hosts: airflow_control[0]
  gather_facts: false
  become: true
  any_errors_fatal: true
  roles:
    - role: airflow_hybrid.cluster.registry
      when: not plan_site.rotate
    - role: airflow_hybrid.cluster.image
      image_repository: "{{ plan_input.inventory.cluster.image_repository or plan_site.plan.registry ~ '/airflow' }}"
      image_ready: "{{ plan_input.inventory.cluster.image }}"
      image_logins: "{{ plan_site.push_logins }}"
      image_plan: "{{ plan_site.plan }}"
      image_record: "{{ plan_stored.record or {} }}"
      image_secrets: "{{ plan_stored.secrets }}"
      when: not plan_site.rotate

- name: Judge the release
  hosts: *cluster
  gather_facts: false
  become: true
  tasks:
    - name: Judge the release
      ansible.builtin.import_role:
        name: airflow_hybrid.cluster.release
        tasks_from: judge

    # Only now, so that a refused release leaves no password on record that no service has.
    - name: Keep changed secrets
      ansible.builtin.import_role:
        name: airflow_hybrid.cluster.host
        tasks_from: secrets
      any_errors_fatal: true
      when: inventory_hostname in plan_site.plan.keepers and plan_survey.host.secrets != plan_site.secrets_digest

- name: Run the database
  hosts: airflow_database
  gather_facts: false
  become: true
  any_errors_fatal: true
  roles: [airflow_hybrid.cluster.database]

- name: Set up the backups
  hosts: airflow_database:airflow_control[0]
  gather_facts: false
  become: true
  any_errors_fatal: true
  roles:
    - role: airflow_hybrid.cluster.backup
      when: inventory_hostname == plan_site.plan.database
  tasks:
    - name: Make no backups of a database that has moved
      ansible.builtin.include_role:
        name: airflow_hybrid.cluster.backup
        tasks_from: stop
      when: plan_site.plan.hosts[inventory_hostname].stops_backups

    - name: Load the backup
      ansible.builtin.include_role:
        name: airflow_hybrid.cluster.restore
        tasks_from: load
      when: restore_state.dump | default(none) is not none and inventory_hostname == plan_site.plan.database

- name: Run the broker
  hosts: airflow_broker
  gather_facts: false
  become: true
  any_errors_fatal: true
  roles: [airflow_hybrid.cluster.broker]

- name: Run the gateway and the log store
  hosts: airflow_control[0]
  gather_facts: false
  become: true
  any_errors_fatal: true
  roles:
    # A rotation changes the registry's logins only now that they are on record.
    - role: airflow_hybrid.cluster.registry
      when: plan_site.rotate
    - airflow_hybrid.cluster.gateway

- name: Release
  hosts: *cluster
  gather_facts: false
  become: true
  roles: [airflow_hybrid.cluster.release]

- name: Retire the earlier broker
  hosts: airflow_broker
  gather_facts: false
  become: true
  tasks:
    - name: Retire the earlier broker
      ansible.builtin.import_role:
        name: airflow_hybrid.cluster.broker
        tasks_from: retire
