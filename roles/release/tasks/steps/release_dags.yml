---
- name: Switch the DAGs
  airflow_hybrid.cluster.admin:
    command: dags
    arguments: "{{ release_steps.dag_release.arguments }}"
    image: "{{ release_steps.dag_release.image }}"
  delegate_to: "{{ release_steps.hosts.control }}"
  run_once: true
  when: >-
    release_steps.dag_release.differ
    or 'dag-processor' in release_processor.restarted | default([]) + release_components.restarted
