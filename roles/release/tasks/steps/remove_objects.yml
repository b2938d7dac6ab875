---
- name: Remove the objects that the inventory no longer has
  airflow_hybrid.cluster.sync:
    cluster: "{{ release_steps.cluster }}"
    container: "{{ release_steps.migration }}"
    pod_operator: "{{ release_chart.pod_operator | default(none) }}"
    remove: true
  delegate_to: "{{ release_steps.hosts.control }}"
  run_once: true
  no_log: true
  when: release_steps.sync == 'late' or release_sync.left
