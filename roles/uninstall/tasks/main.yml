---
- name: Check whose hosts these are, and remove the chart
  airflow_hybrid.cluster.retire:
    inventory: "{{ uninstall_inventory }}"
    facts: "{{ uninstall_facts }}"
    stored: "{{ uninstall_stored }}"
  run_once: true
  no_log: true
  register: uninstall_plan

# Workers go first, and get ten minutes to finish their tasks.
- name: Remove Airflow from the workers
  airflow_hybrid.cluster.uninstall: &removal
    groups: "{{ uninstall_plan.groups[inventory_hostname] }}"
    registries: "{{ uninstall_plan.registries }}"
    data: "{{ uninstall_inventory.cluster.uninstall_data }}"
  any_errors_fatal: true
  when: uninstall_plan.groups.get(inventory_hostname) == ['workers']

- name: Remove Airflow from the other hosts
  airflow_hybrid.cluster.uninstall: *removal
  when: uninstall_plan.groups.get(inventory_hostname, ['workers']) != ['workers']
