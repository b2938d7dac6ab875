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

- name: Reach the team's own services, folders and devices
  airflow_hybrid.cluster.reach:
    doors: "{{ plan_host.doors }}"
    paths: "{{ plan_host.paths }}"
    index: "{{ plan_index }}"
  vars:
    plan_host: "{{ plan_site.plan.hosts.get(inventory_hostname) }}"
    plan_index: "{{ plan_site.index_to_try if inventory_hostname == plan_site.plan.control else none }}"
  any_errors_fatal: true
  when: plan_host is not none and [plan_host.doors, plan_host.paths, plan_index] is any

- name: Keep a broker that holds tasks
  delegate_to: "{{ plan_site.plan.control }}"
  run_once: true
  any_errors_fatal: true
  when: plan_site.new_engine
  block:
    - name: Count the queued tasks
      airflow_hybrid.cluster.admin:
        command: status
      register: plan_live

    - name: Refuse another engine while tasks are queued
      ansible.builtin.assert:
        that: plan_live.answer.queued | default(none) == {}
        fail_msg: >-
          airflow_broker_engine cannot change while tasks are queued, so nothing was changed.
          Queued: {{ plan_live.answer.queued | default('unknown, since the database is away') }}.
        quiet: true
