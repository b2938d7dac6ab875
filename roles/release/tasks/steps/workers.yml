---
- name: Start the workers
  ansible.builtin.import_role:
    name: airflow_hybrid.cluster.worker
  vars:
    worker_plan: "{{ release_steps.workers[inventory_hostname] }}"
    worker_logins: "{{ release_steps.logins }}"
  when: inventory_hostname in release_steps.workers
