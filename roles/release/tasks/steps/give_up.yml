---
- name: Retry or fail the tasks of workers that are gone
  airflow_hybrid.cluster.admin:
    command: gone
    arguments: {hostnames: "{{ release_steps.gone }}"}
  delegate_to: "{{ release_steps.hosts.control }}"
  run_once: true
