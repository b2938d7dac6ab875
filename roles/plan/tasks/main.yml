---
- name: Take the lease, and survey
  ansible.builtin.import_tasks: begin.yml

- name: Make the plan
  airflow_hybrid.cluster.plan:
    facts: "{{ plan_facts }}"
    stored: "{{ plan_stored }}"
    purpose: "{{ plan_purpose }}"
    rotate: "{{ plan_rotate }}"
    restored: "{{ plan_restored }}"
  run_once: true
  no_log: true
  register: plan_site

- name: Give each host the arguments of its roles
  ansible.builtin.set_fact:
    plan_roles: "{{ plan_site.roles.get(inventory_hostname, {}) }}"
  no_log: true

- name: Reach the team's own services, folders and devices
  airflow_hybrid.cluster.reach:
    doors: "{{ plan_roles.reach.doors }}"
    paths: "{{ plan_roles.reach.paths }}"
    index: "{{ plan_roles.reach.index }}"
  any_errors_fatal: true
  when: plan_roles.reach is defined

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
