---
# Until the record has the pool's size again, any later run ends the hold.
- name: Note that tasks are held
  ansible.builtin.import_tasks: ../record.yml
  vars:
    release_record: "{{ release_steps.record_holding }}"
    release_keepers: "{{ release_steps.hosts.keepers }}"
    release_serial: "{{ release_steps.serial }}"

- name: Hold new tasks, and wait for those that run
  airflow_hybrid.cluster.admin:
    command: hold
    arguments: {seconds: "{{ release_steps.cluster.release_wait }}"}
    container: "{{ release_steps.migration }}"
  delegate_to: "{{ release_steps.hosts.control }}"
  run_once: true

- name: Migrate, or go on as before
  delegate_to: "{{ release_steps.hosts.control }}"
  run_once: true
  vars:
    backup_host: "{{ release_steps.hosts.backups }}"  # noqa: var-naming[no-role-prefix]
  block:
    - name: Stop the control components
      ansible.builtin.import_tasks: ../stop.yml
      vars:
        release_running: "{{ release_steps.running }}"

    - name: Back up
      ansible.builtin.import_role:
        name: airflow_hybrid.cluster.backup
        tasks_from: run
      vars:
        backup_arguments: [make, upgrade]

    - name: Migrate the database
      airflow_hybrid.cluster.admin:
        command: prepare
        arguments: {schema: true}
        container: "{{ release_steps.migration }}"
  rescue:
    # Airflow commits each step of a migration by itself.
    - name: Put the database back
      ansible.builtin.import_role:
        name: airflow_hybrid.cluster.backup
        tasks_from: run
      vars:
        backup_arguments: [revert, "{{ backup_result.stdout }}"]
      when: backup_result.rc | default(1) == 0

    - name: End the hold
      airflow_hybrid.cluster.admin:
        command: resume
        container: "{{ release_steps.migration }}"

    - name: Start the control components again
      ansible.builtin.systemd_service:
        name: airflow@{{ item.1 }}
        state: started
      delegate_to: "{{ item.0 }}"
      loop: "{{ release_steps.running }}"

    - name: Fail
      ansible.builtin.fail:
        msg: The migration failed. The database is as it was, and the previous release runs again.
