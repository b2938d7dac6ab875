---
- name: Run the engine
  ansible.builtin.include_tasks: "{{ broker_plan.engine }}.yml"
