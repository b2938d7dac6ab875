---
- name: Make and change users, roles, Connections, Variables and pools
  airflow_hybrid.cluster.sync:
    cluster: "{{ release_steps.cluster }}"
    container: "{{ release_steps.migration }}"
    pod_operator: "{{ release_chart.pod_operator | default(none) }}"
    remove: false
  delegate_to: "{{ release_steps.hosts.control }}"
  run_once: true
  no_log: true
  register: release_sync
