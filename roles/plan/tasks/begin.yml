---
- name: Take the lease, so that no other run changes the cluster
  airflow_hybrid.cluster.lease:
  delegate_to: "{{ groups.airflow_control[0] }}"
  run_once: true
  any_errors_fatal: true

- name: Survey
  ansible.builtin.import_tasks: survey.yml
