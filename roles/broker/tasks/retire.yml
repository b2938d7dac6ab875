---
- name: Stop an engine that was replaced
  ansible.builtin.systemd_service:
    name: "{{ item }}"
    state: stopped
    enabled: false
  loop: "{{ broker_replaced.keys() }}"

- name: Remove its certificate
  ansible.builtin.file:
    path: "{{ item }}"
    state: absent
  loop: "{{ broker_replaced.values() }}"
