---
- name: Hand the database's lead to another host
  airflow_hybrid.cluster.member:
    state: relieved
    hosts: "{{ restart_members }}"
  when: inventory_hostname in restart_members

- name: Let this host's tasks end, and stop Airflow here
  airflow_hybrid.cluster.cycle:
    state: stopped
    seconds: "{{ restart_inventory.cluster.release_wait }}"

# A container has its machine's boot id.
- name: Reboot
  ansible.builtin.reboot:
    boot_time_command: systemctl show --property=UserspaceTimestamp
  when: restart_inventory.cluster.reboot

- name: Start it all again
  airflow_hybrid.cluster.cycle:
    state: started
    groups: "{{ [] if restart_inventory.cluster.reboot else group_names }}"

- name: Wait until the database has all its hosts again
  airflow_hybrid.cluster.member:
    state: whole
    hosts: "{{ restart_members }}"
  when: inventory_hostname in restart_members
