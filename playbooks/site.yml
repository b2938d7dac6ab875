---
- name: Validate the inventory
  ansible.builtin.import_playbook: validate.yml

# Every later role is handed its part of plan_roles, or plan_steps.
- name: Plan
  hosts: &cluster airflow_control:airflow_database:airflow_broker:airflow_workers:airflow_kubernetes_nodes
  gather_facts: false
  become: true
  roles:
    - {role: airflow_hybrid.cluster.plan, plan_restored: "{{ restore_state | default(none) }}"}

- name: Prepare the hosts
  hosts: *cluster
  gather_facts: false
  become: true
  any_errors_fatal: true
  roles:
    - {role: airflow_hybrid.cluster.host, host_plan: "{{ plan_roles.host }}", when: plan_roles.host is defined}

- name: Bake the image
  hosts: airflow_control[0]
  gather_facts: false
  become: true
  any_errors_fatal: true
  roles:
    - {role: airflow_hybrid.cluster.registry, registry_plan: "{{ plan_roles.registry }}", when: not plan_site.rotate}
    - role: airflow_hybrid.cluster.image
      image_inventory: "{{ plan_input.inventory }}"
      image_plan: "{{ plan_roles.image }}"
      when: not plan_site.rotate

- name: Judge the release
  hosts: *cluster
  gather_facts: false
  become: true
  tasks:
    - name: Work out its steps
      ansible.builtin.import_role:
        name: airflow_hybrid.cluster.plan
        tasks_from: steps
      vars:
        plan_baked: "{{ hostvars[groups.airflow_control[0]].image_result | default(none) }}"

    - name: Refuse it while nothing has changed
      ansible.builtin.import_role:
        name: airflow_hybrid.cluster.release
        tasks_from: judge
      vars:
        release_plan: "{{ plan_steps }}"

    # Only now, so that a refused release leaves no password on record that no service has.
    - name: Keep changed secrets
      ansible.builtin.import_role:
        name: airflow_hybrid.cluster.host
        tasks_from: secrets
      vars:
        host_secrets: "{{ plan_roles.new_secrets }}"
      any_errors_fatal: true
      when: plan_roles.new_secrets is defined

- name: Run the database
  hosts: airflow_database
  gather_facts: false
  become: true
  any_errors_fatal: true
  roles:
    - {role: airflow_hybrid.cluster.database, database_plan: "{{ plan_roles.database }}"}

- name: Set up the backups
  hosts: airflow_database:airflow_control[0]
  gather_facts: false
  become: true
  any_errors_fatal: true
  roles:
    - {role: airflow_hybrid.cluster.backup, backup_plan: "{{ plan_roles.backup }}", when: plan_roles.backup is defined}
  tasks:
    - name: Make no backups of a database that has moved
      ansible.builtin.include_role:
        name: airflow_hybrid.cluster.backup
        tasks_from: stop
      when: plan_roles.stops_backups is defined

    - name: Load the backup
      ansible.builtin.include_role:
        name: airflow_hybrid.cluster.restore
        tasks_from: load
      vars:
        restore_plan: "{{ plan_roles.restore }}"
      when: plan_roles.restore is defined

- name: Run the broker
  hosts: airflow_broker
  gather_facts: false
  become: true
  any_errors_fatal: true
  roles:
    - {role: airflow_hybrid.cluster.broker, broker_plan: "{{ plan_roles.broker }}"}

- name: Run the gateway and the log store
  hosts: airflow_control[0]
  gather_facts: false
  become: true
  any_errors_fatal: true
  roles:
    # A rotation changes the registry's logins only now that they are on record.
    - {role: airflow_hybrid.cluster.registry, registry_plan: "{{ plan_roles.registry }}", when: plan_site.rotate}
    - {role: airflow_hybrid.cluster.gateway, gateway_plan: "{{ plan_roles.gateway }}"}

- name: Release
  hosts: *cluster
  gather_facts: false
  become: true
  roles:
    - {role: airflow_hybrid.cluster.release, release_plan: "{{ plan_steps }}"}

- name: Retire the earlier broker
  hosts: airflow_broker
  gather_facts: false
  become: true
  tasks:
    - name: Retire the earlier broker
      ansible.builtin.import_role:
        name: airflow_hybrid.cluster.broker
        tasks_from: retire
      vars:
        broker_replaced: "{{ plan_roles.broker.replaced }}"
