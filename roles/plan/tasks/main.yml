---
- name: Survey
  ansible.builtin.import_tasks: survey.yml

- name: Make the plan
  airflow_hybrid.cluster.plan:
    inventory: "{{ plan_input.inventory }}"
    stored: "{{ plan_stored }}"
    keep_workers: "{{ plan_keep_workers }}"
  run_once: true
  no_log: true
  register: plan_site
