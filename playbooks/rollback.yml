---
- name: Validate the inventory
  ansible.builtin.import_playbook: validate.yml
  vars:
    plan_needs_files: false

- name: Return to the previous release
  hosts: airflow_control:airflow_database:airflow_broker:airflow_workers:airflow_kubernetes_nodes:airflow_archive
  gather_facts: false
  become: true
  vars:
    plan_purpose: rollback
  tasks:
    - name: Plan
      ansible.builtin.import_role:
        name: airflow_hybrid.cluster.plan

    - name: Work out the steps
      ansible.builtin.import_role:
        name: airflow_hybrid.cluster.plan
        tasks_from: steps

    - name: Judge the release
      ansible.builtin.import_role:
        name: airflow_hybrid.cluster.release
        tasks_from: judge
      vars:
        release_plan: "{{ plan_steps }}"

    - name: Release
      ansible.builtin.import_role:
        name: airflow_hybrid.cluster.release
      vars:
        release_plan: "{{ plan_steps }}"
