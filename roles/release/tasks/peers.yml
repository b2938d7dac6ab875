---
# One at a time, so that the others go on serving.
- name: Write the control components' unit on the other control hosts
  ansible.builtin.copy:
    src: airflow@.service
    dest: /etc/systemd/system/airflow@.service
    mode: "0644"
  delegate_to: "{{ item }}"
  loop: "{{ plan_site.plan.peers.keys() }}"

- name: Run the API server, the scheduler and the triggerer on the other control hosts
  airflow_hybrid.cluster.components:
    names: [api-server, scheduler, triggerer]
    containers: "{{ release_steps.control }}"
    scheduler_files: "{{ release_chart.scheduler_files | default({}) }}"
    logins: "{{ plan_site.pull_logins }}"
  delegate_to: "{{ item }}"
  loop: "{{ plan_site.plan.peers.keys() }}"
