---
- name: Validate the inventory
  ansible.builtin.import_playbook: validate.yml

# Every later role is handed its part of plan_roles, or plan_steps. A host that is sealed has no part for its services.
- name: Plan
  hosts: &cluster airflow_control:airflow_database:airflow_broker:airflow_workers:airflow_kubernetes_nodes:airflow_archive
  gather_facts: false
  become: true
  roles:
    - {role: airflow_hybrid.cluster.plan, plan_restored: "{{ restore_state | default(none) }}"}

- name: Prepare the hosts
  hosts: *cluster
  gather_facts: false
  become: true
  any_errors_fatal: true
  tasks:
    - name: Install packages and units
      ansible.builtin.include_role: {name: airflow_hybrid.cluster.host}
      vars: {host_plan: "{{ plan_roles.host }}"}
      when: plan_roles.host is defined

- name: Bake the image
  hosts: airflow_control
  gather_facts: false
  become: true
  any_errors_fatal: true
  tasks:
    - name: Run the registry
      ansible.builtin.include_role: {name: airflow_hybrid.cluster.registry}
      vars: {registry_plan: "{{ plan_roles.registry }}"}
      when: plan_roles.registry is defined and not plan_site.rotate

    - name: Bake and gate the image
      ansible.builtin.include_role: {name: airflow_hybrid.cluster.image}
      vars:
        image_inventory: "{{ plan_input.inventory }}"
        image_plan: "{{ plan_roles.image }}"
      when: plan_roles.image is defined and not plan_site.rotate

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
        plan_baked: "{{ hostvars[plan_site.plan.control].image_result | default(none) }}"
      run_once: true

    - name: Refuse it while nothing has changed
      ansible.builtin.import_role:
        name: airflow_hybrid.cluster.release
        tasks_from: judge
        rolespec_validate: false
      vars:
        release_plan: "{{ plan_steps }}"

    # Only now, so that a refused release leaves no password on record that no service has.
    - name: Keep changed secrets
      ansible.builtin.import_role:
        name: airflow_hybrid.cluster.host
        tasks_from: secrets
        rolespec_validate: false
      vars:
        host_secrets: "{{ plan_roles.new_secrets }}"
        host_serial: "{{ plan_site.serial }}"
      any_errors_fatal: true
      when: plan_roles.new_secrets is defined

- name: Run the database
  hosts: airflow_database
  gather_facts: false
  become: true
  any_errors_fatal: true
  tasks:
    - name: Back up a database that is about to get several hosts
      ansible.builtin.include_role:
        name: airflow_hybrid.cluster.backup
        tasks_from: run
      vars:
        backup_host: "{{ inventory_hostname }}"
        backup_arguments: [make, upgrade]
      when: plan_roles.founds.backup | default(false)

    - name: Run the database
      ansible.builtin.include_role: {name: airflow_hybrid.cluster.database}
      vars:
        database_plan: "{{ plan_roles.database }}"
        database_founds: "{{ plan_roles.founds is defined }}"
        database_is_formed: "{{ plan_site.stored.record.database_hosts | default([]) | length > 0 }}"
      when: plan_roles.database is defined

- name: Set up the archive
  hosts: *cluster
  gather_facts: false
  become: true
  any_errors_fatal: true
  tasks:
    - name: Archive the database
      ansible.builtin.include_role: {name: airflow_hybrid.cluster.archive}
      vars: {archive_plan: "{{ plan_roles.archive }}"}
      when: plan_roles.archive is defined

    - name: Stop archiving
      ansible.builtin.include_role:
        name: airflow_hybrid.cluster.archive
        tasks_from: stop
      when: plan_roles.stops_archive is defined

- name: Set up the backups
  hosts: airflow_database:airflow_control
  gather_facts: false
  become: true
  any_errors_fatal: true
  tasks:
    - name: Make backups
      ansible.builtin.include_role: {name: airflow_hybrid.cluster.backup}
      vars: {backup_plan: "{{ plan_roles.backup }}"}
      when: plan_roles.backup is defined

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

# After a restore, so that a new host's first base backup has the data.
- name: Begin the archive
  hosts: *cluster
  gather_facts: false
  become: true
  any_errors_fatal: true
  tasks:
    - name: Make the first base backup
      ansible.builtin.include_role:
        name: airflow_hybrid.cluster.archive
        tasks_from: first
      vars: {archive_hosts: "{{ plan_roles.archive_first }}"}
      when: plan_roles.archive is defined and plan_roles.archive_first is defined

- name: Run the broker
  hosts: airflow_broker
  gather_facts: false
  become: true
  any_errors_fatal: true
  tasks:
    - name: Run the broker
      ansible.builtin.include_role: {name: airflow_hybrid.cluster.broker}
      vars: {broker_plan: "{{ plan_roles.broker }}"}
      when: plan_roles.broker is defined

- name: Run the gateway and the log store
  hosts: airflow_control
  gather_facts: false
  become: true
  any_errors_fatal: true
  tasks:
    # A rotation changes the registry's logins only now that they are on record.
    - name: Run the registry
      ansible.builtin.include_role: {name: airflow_hybrid.cluster.registry}
      vars: {registry_plan: "{{ plan_roles.registry }}"}
      when: plan_roles.registry is defined and plan_site.rotate

    - name: Run the gateway
      ansible.builtin.include_role: {name: airflow_hybrid.cluster.gateway}
      vars: {gateway_plan: "{{ plan_roles.gateway }}"}
      when: plan_roles.gateway is defined

- name: Release
  hosts: *cluster
  gather_facts: false
  become: true
  pre_tasks:
    - name: Seal the services, so that later runs skip them until something differs
      airflow_hybrid.cluster.seal:
        plan: "{{ plan_roles.seal }}"
      when: plan_roles.seal is defined

    - name: Leave out a host that has no part in this release
      ansible.builtin.meta: end_host
      when: inventory_hostname in plan_steps.hosts.idle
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
      when: plan_roles.broker is defined
