---
- name: Validate the inventory
  ansible.builtin.import_playbook: validate.yml

- name: Open the backup
  hosts: airflow_control:airflow_database:airflow_broker:airflow_workers:airflow_kubernetes_nodes:airflow_archive
  gather_facts: false
  become: true
  tasks:
    - name: Take the lease, and survey
      ansible.builtin.import_role:
        name: airflow_hybrid.cluster.plan
        tasks_from: begin

    - name: Open the backup
      ansible.builtin.import_role:
        name: airflow_hybrid.cluster.restore
      vars:
        restore_inventory: "{{ plan_stored.inventory }}"
        restore_facts: "{{ plan_facts }}"
        restore_stored: "{{ plan_stored }}"

- name: Deploy with what it holds
  ansible.builtin.import_playbook: site.yml

- name: Say how to go on
  hosts: airflow_control[0]
  gather_facts: false
  tasks:
    - name: Say how to go on
      ansible.builtin.debug:
        msg: >-
          Every DAG is paused, because Airflow would run again whatever ran after the backup.
          Mark or skip what must not repeat, then run playbooks/resume.yml.
      when: restore_state.dump is not none
