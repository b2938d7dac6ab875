---
- name: Sync users, roles, Connections, Variables and pools
  airflow_hybrid.cluster.sync:
    cluster: "{{ release_settings }}"
    container: "{{ release_steps.migration }}"
    pod_operator: "{{ release_chart.pod_operator | default(none) }}"
    remove: "{{ release_removes }}"
  no_log: true
  register: release_sync
