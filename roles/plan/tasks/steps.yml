---
- name: Work out the release
  airflow_hybrid.cluster.rollout:
    cluster: "{{ plan_input.inventory.cluster }}"
    facts: "{{ plan_facts }}"
    site: "{{ plan_site }}"
    baked: "{{ plan_baked }}"
  run_once: true
  no_log: true
  register: plan_steps
