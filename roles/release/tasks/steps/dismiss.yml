---
- name: Remove the components that a control host is to run no longer
  airflow_hybrid.cluster.components:
    names: "{{ release_steps.hosts.dismissed[inventory_hostname] }}"
    absent: true
  when: inventory_hostname in release_steps.hosts.dismissed
