---
- name: Wait until every generation follows the roster
  airflow_hybrid.cluster.worker:
    wanted: "{{ worker_plan }}"
    logins: "{{ worker_logins }}"
    settle: true
