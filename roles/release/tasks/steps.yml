---
- name: Work out the release
  airflow_hybrid.cluster.rollout:
    inventory: "{{ plan_input.inventory }}"
    site: "{{ plan_site }}"
    stored: "{{ plan_stored }}"
  run_once: true
  no_log: true
  register: release_steps
