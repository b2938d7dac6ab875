---
# The plan decides what an unreachable host means: a worker does not hold up the others.
- name: Survey the hosts
  airflow_hybrid.cluster.survey:
    health: "{{ plan_health }}"
  ignore_unreachable: true
  any_errors_fatal: true
  register: plan_survey

- name: Read what the control host keeps
  ansible.builtin.import_tasks: stored.yml
