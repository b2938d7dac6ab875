---
- name: Hand the work to the new workers
  airflow_hybrid.cluster.keep:
    name: roster
    content: "{{ release_steps.roster_after }}"
    serial: "{{ release_steps.serial }}"
  delegate_to: "{{ item }}"
  run_once: true
  loop: "{{ release_steps.hosts.gateways }}"
