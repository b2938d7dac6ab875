---
- name: Try the way from a pod to the image and to the control host
  airflow_hybrid.cluster.probe:
    kubeconfig: "{{ release_steps.cluster.kubeconfig }}"
    scheduler: "{{ release_steps.control.scheduler }}"
    gateway: "{{ release_steps.gateway }}"
    seconds: "{{ release_steps.cluster.proof_timeout }}"
  delegate_to: "{{ release_steps.hosts.control }}"
  run_once: true
  no_log: true
