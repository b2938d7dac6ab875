---
- name: Write the record on each host that keeps it
  airflow_hybrid.cluster.keep:
    name: record
    content: "{{ release_record }}"
    serial: "{{ release_serial }}"
  no_log: true
  delegate_to: "{{ item }}"
  run_once: true
  loop: "{{ release_keepers }}"
