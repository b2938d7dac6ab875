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

- name: Work out the steps back
  ansible.builtin.import_tasks: steps.yml

- name: Activate the recorded release
  ansible.builtin.import_tasks: activate.yml

- name: Note that it is back
  ansible.builtin.set_fact:
    release_undone: true
