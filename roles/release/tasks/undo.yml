---
- name: Plan the way back
  ansible.builtin.import_role:
    name: airflow_hybrid.cluster.plan
    tasks_from: undo

- name: Serve the address as it was
  ansible.builtin.include_role:
    name: airflow_hybrid.cluster.gateway
  vars:
    gateway_plan: "{{ plan_back.roles[inventory_hostname].gateway }}"
  when: plan_back.roles[inventory_hostname].gateway is defined

- name: Activate the recorded release
  ansible.builtin.include_tasks: activate.yml
  vars:
    release_steps: "{{ plan_steps_back }}"

- name: Fail, with the previous release back
  ansible.builtin.fail:
    msg: The release failed, and the previous one is back. The cause is above.
  run_once: true
