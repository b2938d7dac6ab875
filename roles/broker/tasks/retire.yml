---
- name: Stop an engine that was replaced
  ansible.builtin.systemd_service:
    name: "{{ item }}"
    state: stopped
    enabled: false
  loop: "{{ plan_site.plan.hosts[inventory_hostname].old_brokers.keys() }}"

- name: Remove its certificate
  ansible.builtin.file:
    path: "{{ item }}"
    state: absent
  loop: "{{ plan_site.plan.hosts[inventory_hostname].old_brokers.values() }}"
