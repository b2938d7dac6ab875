---
- name: List new workers for standby
  airflow_hybrid.cluster.keep:
    name: roster
    content: "{{ release_steps.roster_before }}"
    serial: "{{ release_steps.serial }}"
  delegate_to: "{{ item }}"
  run_once: true
  loop: "{{ release_steps.hosts.gateways }}"
