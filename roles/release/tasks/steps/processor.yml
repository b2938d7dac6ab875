---
- name: Run the DAG processor
  airflow_hybrid.cluster.components:
    names: [dag-processor]
    containers: "{{ release_steps.control }}"
    logins: "{{ release_steps.logins }}"
  delegate_to: "{{ release_steps.hosts.control }}"
  run_once: true
  register: release_processor
