---
# Until the record has the pool's size again, any later run ends the hold.
- name: Note that tasks are held
  ansible.builtin.import_tasks: record.yml
  vars:
    release_record: "{{ release_steps.record_holding }}"

- name: Hold new tasks, and wait for those that run
  airflow_hybrid.cluster.admin:
    command: hold
    arguments: {seconds: "{{ release_settings.release_wait }}"}
    container: "{{ release_steps.migration }}"
  delegate_to: "{{ release_control }}"
  run_once: true

- name: Migrate, or go on as before
  delegate_to: "{{ release_control }}"
  run_once: true
  block:
    - name: Stop the control components
      ansible.builtin.import_tasks: stop.yml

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
      loop: "{{ plan_site.components }}"

    - name: Fail
      ansible.builtin.fail:
        msg: The migration failed. The database is as it was, and the previous release runs again.
