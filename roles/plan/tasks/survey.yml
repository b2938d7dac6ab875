---
# The plan decides what an unreachable host means: a worker does not hold up the others.
- name: Survey the hosts
  airflow_hybrid.cluster.survey:
    health: "{{ plan_health }}"
    sent: "{{ now().timestamp() }}"
  ignore_unreachable: true
  register: plan_survey

- name: Read what the control host keeps
  ansible.builtin.import_tasks: stored.yml
