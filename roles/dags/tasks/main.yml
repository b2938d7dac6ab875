---
- name: On the control host
  delegate_to: "{{ dags_inventory.groups.control[0] }}"
  become: true
  run_once: true
  any_errors_fatal: true
  block:
    - name: Take the lease, so that no other run changes the cluster
      airflow_hybrid.cluster.lease:

    - name: Gate the DAGs, and switch to them
      airflow_hybrid.cluster.dags:
        inventory: "{{ dags_inventory }}"
      no_log: true
      register: dags_released

    - name: Record the release
      ansible.builtin.import_role:
        name: airflow_hybrid.cluster.release
        tasks_from: record
        rolespec_validate: false
      vars:
        release_record: "{{ dags_released.record }}"
        release_keepers: "{{ (dags_inventory.groups.control + dags_inventory.groups.database) | unique }}"
      when: dags_released.record is defined
