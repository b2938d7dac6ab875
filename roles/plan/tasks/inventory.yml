---
- name: Read the inventory
  airflow_hybrid.cluster.inventory:
    needs_hosts: "{{ plan_needs_hosts }}"
    needs_files: "{{ plan_needs_files }}"
  run_once: true
  no_log: true
  register: plan_input
