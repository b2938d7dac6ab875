---
- name: Survey
  ansible.builtin.import_tasks: survey.yml
  vars:
    plan_health: true

- name: Ask the database, the broker and Kubernetes
  airflow_hybrid.cluster.admin:
    command: status
  delegate_to: "{{ plan_stored.inventory.lead }}"
  run_once: true
  when: plan_stored.record.current | default(none) is not none
  register: plan_live

- name: Print the status
  airflow_hybrid.cluster.show_status:
    facts: "{{ plan_facts }}"
    stored: "{{ plan_stored }}"
    live: "{{ plan_live.answer | default({}) }}"
  run_once: true
