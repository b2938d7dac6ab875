---
- name: Wait until every replica of the worker sets serves
  airflow_hybrid.cluster.worker_sets:
    kubeconfig: "{{ release_steps.cluster.kubeconfig }}"
    namespace: "{{ release_steps.namespace }}"
    sets: "{{ release_steps.chart.hosted.workers }}"
  delegate_to: "{{ release_steps.hosts.control }}"
  run_once: true
  no_log: true
