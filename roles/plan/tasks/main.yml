---
- name: Take the lease, and survey
  ansible.builtin.import_tasks: begin.yml

- name: Take what a restore brings for what the control host keeps
  ansible.builtin.set_fact:
    plan_stored: "{{ restore_state.stored }}"
  no_log: true
  when: restore_state is defined

- name: Make the plan
  airflow_hybrid.cluster.plan:
    inventory: "{{ plan_input.inventory }}"
    stored: "{{ plan_stored }}"
    purpose: "{{ plan_purpose }}"
    rotate: "{{ plan_rotate }}"
    restore: "{{ restore_state is defined }}"
  run_once: true
  no_log: true
  register: plan_site
