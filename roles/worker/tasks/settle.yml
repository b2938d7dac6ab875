---
- name: Wait until every generation follows the roster
  airflow_hybrid.cluster.worker:
    wanted: "{{ release_steps.workers.get(inventory_hostname, omit) }}"
    logins: "{{ plan_site.pull_logins }}"
    settle: true
