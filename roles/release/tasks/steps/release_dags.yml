---
- name: Switch the DAGs
  airflow_hybrid.cluster.admin:
    command: dags
    arguments: "{{ release_steps.dag_release }}"
    image: "{{ release_steps.dag_source }}"
  delegate_to: "{{ release_steps.hosts.control }}"
  run_once: true
  when: release_steps.dags_differ or 'dag-processor' in release_processor.restarted | default([]) + release_components.restarted
