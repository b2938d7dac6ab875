---
# First, so that a failure leaves the cluster running.
- name: Take the dump from the archive
  ansible.builtin.include_role:
    name: airflow_hybrid.cluster.archive
    tasks_from: recover
  vars:
    archive_time: "{{ restore_plan.time }}"
    archive_dump: /var/lib/airflow-hybrid/restoring.dump
  when: restore_plan.time is not none

- name: Note that a restore has begun
  ansible.builtin.import_role:
    name: airflow_hybrid.cluster.release
    tasks_from: record
  vars:
    release_record: "{{ restore_plan.record }}"
    release_keepers: "{{ restore_plan.keepers }}"
    release_serial: "{{ restore_plan.serial }}"

- name: Stop the control components
  ansible.builtin.import_role:
    name: airflow_hybrid.cluster.release
    tasks_from: stop
  vars:
    release_running: "{{ restore_plan.running }}"

- name: Load the dump
  when: not ansible_check_mode
  block:
    - name: Send the dump
      ansible.builtin.copy:
        src: "{{ restore_plan.dump }}"
        dest: /var/lib/airflow-hybrid/restoring.dump
        mode: "0600"
      diff: false
      when: restore_plan.time is none

    - name: Load the dump
      ansible.builtin.import_role:
        name: airflow_hybrid.cluster.backup
        tasks_from: run
      vars:
        backup_host: "{{ inventory_hostname }}"
        backup_arguments: [load, /var/lib/airflow-hybrid/restoring.dump]
  always:
    - name: Remove the dump
      ansible.builtin.file:
        path: /var/lib/airflow-hybrid/restoring.dump
        state: absent
