---
- name: Validate the inventory
  ansible.builtin.import_playbook: validate.yml

- name: Show the plan
  hosts: airflow_control
  gather_facts: false
  tasks:
    - name: Show the plan
      airflow_hybrid.cluster.show_plan:
        inventory: "{{ plan_input.inventory }}"
        plan: "{{ plan_input.offline_plan }}"
