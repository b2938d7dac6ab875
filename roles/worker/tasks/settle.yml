---
- name: Wait until every generation follows the roster
  airflow_hybrid.cluster.worker:
    wanted: "{{ release_steps.workers.get(inventory_hostname, omit) }}"
    logins: "{{ plan_site.pull_logins }}"
    settle: true

- name: Free a host that has left the cluster
  ansible.builtin.file:
    path: /var/lib/airflow-hybrid/owner.json
    state: absent
  when: not plan_site.plan.hosts[inventory_hostname].owned
