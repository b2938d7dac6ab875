---
- name: Settle the workers
  ansible.builtin.import_role:
    name: airflow_hybrid.cluster.worker
    tasks_from: settle
  vars:
    worker_plan: "{{ release_steps.workers.get(inventory_hostname) }}"
    worker_logins: "{{ release_steps.logins }}"
  when: inventory_hostname in release_steps.hosts.settling

- name: Free a host that has left the cluster
  ansible.builtin.file:
    path: /var/lib/airflow-hybrid/owner.json
    state: absent
  when: inventory_hostname in release_steps.hosts.freed
