---
- name: Read how far the failed release got
  ansible.builtin.import_role:
    name: airflow_hybrid.cluster.plan
    tasks_from: stored

- name: Plan for the workers as they were
  airflow_hybrid.cluster.plan:
    inventory: "{{ plan_input.inventory }}"
    stored: "{{ plan_stored }}"
    purpose: undo
  run_once: true
  no_log: true
  register: plan_site  # noqa: var-naming[no-role-prefix]

- name: Serve the address as it was
  ansible.builtin.include_role:
    name: airflow_hybrid.cluster.gateway
  when: inventory_hostname == release_control

- name: Work out the steps back
  ansible.builtin.import_tasks: steps.yml

- name: Activate the recorded release
  ansible.builtin.import_tasks: activate.yml

- name: Note that it is back
  ansible.builtin.set_fact:
    release_undone: true
