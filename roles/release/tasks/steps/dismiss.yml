---
- name: Remove the components of a control host that leaves
  airflow_hybrid.cluster.components:
    names: [api-server, scheduler, triggerer]
    absent: true
  when: inventory_hostname in release_steps.hosts.dismissed
