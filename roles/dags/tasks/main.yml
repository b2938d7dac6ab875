---
- name: On the control host
  delegate_to: "{{ dags_stored.inventory.lead }}"
  run_once: true
  any_errors_fatal: true
  block:
    - name: Gate the DAGs, and switch to them
      airflow_hybrid.cluster.dags:
        stored: "{{ dags_stored }}"
      no_log: true
      register: dags_released

    - name: Record the release
      ansible.builtin.import_role:
        name: airflow_hybrid.cluster.release
        tasks_from: record
        rolespec_validate: false
      vars:
        release_record: "{{ dags_released.record }}"
        release_keepers: "{{ dags_stored.keepers }}"
        release_serial: "{{ dags_stored.serial }}"
      when: dags_released.record is defined
