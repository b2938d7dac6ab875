---
- name: Run the engine
  ansible.builtin.include_tasks: "{{ plan_site.plan.broker_engine }}.yml"
