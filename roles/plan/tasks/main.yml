---
- name: Survey
  ansible.builtin.import_tasks: survey.yml

- name: Make the plan
  airflow_hybrid.cluster.plan:
    inventory: "{{ plan_input.inventory }}"
    stored: "{{ plan_stored }}"
    purpose: "{{ plan_purpose }}"
  run_once: true
  no_log: true
  register: plan_site
