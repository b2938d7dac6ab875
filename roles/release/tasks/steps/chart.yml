---
- name: Install the chart
  airflow_hybrid.cluster.chart:
    kubeconfig: "{{ release_steps.cluster.kubeconfig }}"
    namespace: "{{ release_steps.namespace }}"
    values: "{{ release_steps.chart }}"
  delegate_to: "{{ release_steps.hosts.control }}"
  run_once: true
  no_log: true
  register: release_chart
