---
# In one order and from most gateways, so that two runs always meet on one of them.
- name: Take the lease, so that no other run changes the cluster
  airflow_hybrid.cluster.lease:
  delegate_to: "{{ item }}"
  loop: "{{ plan_input.inventory.groups.control }}"
  loop_control:
    break_when: [plan_lease.failed | default(false)]
  run_once: true
  any_errors_fatal: true
  register: plan_lease
