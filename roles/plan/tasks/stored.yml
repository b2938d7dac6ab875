---
- name: Read the secrets, the record and the roster
  run_once: true
  any_errors_fatal: true
  no_log: true
  block:
    - name: Ask each host that keeps them
      airflow_hybrid.cluster.stored:
      delegate_to: "{{ item }}"
      loop: "{{ plan_answering }}"
      register: plan_copies

    - name: Take the newest
      airflow_hybrid.cluster.newest:
        inventory: "{{ plan_input.inventory }}"
        results: "{{ plan_lease.results | default([]) + plan_copies.results }}"
        in_run: "{{ ansible_play_hosts_all }}"
      register: plan_stored
