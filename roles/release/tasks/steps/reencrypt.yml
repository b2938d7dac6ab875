---
- name: Encrypt what is stored with the new Fernet key
  airflow_hybrid.cluster.admin:
    command: rotate-fernet-key
  delegate_to: "{{ release_steps.hosts.control }}"
  run_once: true
