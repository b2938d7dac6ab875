---
- name: Keep the secrets on this host
  airflow_hybrid.cluster.keep:
    name: secrets
    content: "{{ host_secrets }}"
    serial: "{{ host_serial | default(omit) }}"
  no_log: true
