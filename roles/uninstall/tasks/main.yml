---
- name: Take the lease, and survey
  ansible.builtin.import_role:
    name: airflow_hybrid.cluster.plan
    tasks_from: begin

- name: Check whose hosts these are, and remove the chart
  airflow_hybrid.cluster.retire:
    inventory: "{{ plan_input.inventory }}"
    stored: "{{ plan_stored }}"
  run_once: true
  no_log: true
  register: uninstall_plan

# Workers go first, and get ten minutes to finish their tasks.
- name: Remove Airflow from the workers
  airflow_hybrid.cluster.uninstall: &removal
    groups: "{{ uninstall_plan.groups[inventory_hostname] }}"
    registry: "{{ uninstall_plan.registry }}"
    data: "{{ plan_input.inventory.cluster.uninstall_data }}"
  any_errors_fatal: true
  when: uninstall_plan.groups.get(inventory_hostname) == ['workers']

- name: Remove Airflow from the other hosts
  airflow_hybrid.cluster.uninstall: *removal
  when: uninstall_plan.groups.get(inventory_hostname, ['workers']) != ['workers']
