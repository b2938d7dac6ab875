---
- name: Run a real task on every worker and in a pod
  airflow_hybrid.cluster.prove:
    unproved: "{{ release_steps.unproved }}"
    started: "{{ ansible_play_hosts_all | map('extract', hostvars, 'hybrid_started') | map('default', false) is any }}"
    targets: "{{ release_steps.targets }}"
    seconds: "{{ release_steps.cluster.proof_timeout }}"
  delegate_to: "{{ release_steps.hosts.control }}"
  run_once: true
