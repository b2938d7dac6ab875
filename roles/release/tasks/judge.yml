---
# The last point at which a release is refused with nothing changed.
- name: Try each login at the team's own services
  airflow_hybrid.cluster.admin:
    command: logins
    arguments: "{{ release_plan.trial.logins }}"
    container: "{{ release_plan.trial.containers[inventory_hostname] }}"
    logins: "{{ release_plan.logins }}"
  any_errors_fatal: true
  when: inventory_hostname in release_plan.trial.containers | default({})

# With the running scheduler's settings: until the database has its new ones, only those open it.
- name: Wait for tasks that the release would kill
  airflow_hybrid.cluster.admin:
    command: wait
    arguments: "{{ release_plan.at_risk }}"
  delegate_to: "{{ release_plan.hosts.control }}"
  run_once: true
  when: release_plan.at_risk is not none
