---
# The last point at which a release is refused with nothing changed.
- name: Work out the release
  ansible.builtin.import_tasks: steps.yml

- name: Try each login at the team's own services
  airflow_hybrid.cluster.admin:
    command: logins
    arguments: "{{ plan_site.logins_to_try }}"
    container: "{{ release_steps.control.scheduler if release_schedules else release_steps.workers[inventory_hostname].container }}"
    logins: "{{ plan_site.pull_logins }}"
  any_errors_fatal: true
  when:
    - plan_site.logins_to_try is not none and release_steps.unproved
    - release_schedules or inventory_hostname in release_steps.workers

- name: Wait for tasks that cannot survive
  ansible.builtin.import_tasks: wait.yml
  vars:
    release_judging: true
