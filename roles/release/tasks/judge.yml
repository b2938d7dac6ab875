---
# The last point at which a release is refused with nothing changed.
- name: Work out the release
  ansible.builtin.import_tasks: steps.yml

- name: Wait for tasks that cannot survive
  ansible.builtin.import_tasks: wait.yml
  vars:
    release_judging: true
