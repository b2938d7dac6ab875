---
- name: Run the DAG processor
  airflow_hybrid.cluster.components:
    names: [dag-processor]
    containers: "{{ release_steps.control }}"
    logins: "{{ release_steps.logins }}"
  delegate_to: "{{ release_steps.hosts.control }}"
  run_once: true
  register: release_processor

- name: Run one on each other gateway, since any of them may be the one that works
  airflow_hybrid.cluster.components:
    names: [dag-processor]
    containers: "{{ release_steps.control }}"
    logins: "{{ release_steps.logins }}"
  delegate_to: "{{ item }}"
  run_once: true
  loop: "{{ release_steps.standing_by }}"
