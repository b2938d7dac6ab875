---
# plugins/plugin_utils/release/steps.py lists them all, and says when each is needed.
- name: Take each step
  ansible.builtin.include_tasks: steps/{{ release_step }}.yml
  loop: "{{ release_steps.order }}"
  loop_control:
    loop_var: release_step
