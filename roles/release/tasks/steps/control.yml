---
- name: Write the control components' unit, and the command airflow
  ansible.builtin.copy:
    src: "{{ item.1.src }}"
    dest: "{{ item.1.dest }}"
    mode: "{{ item.1.mode }}"
  vars:
    release_files:
      - {src: airflow@.service, dest: /etc/systemd/system/airflow@.service, mode: "0644"}
      - {src: airflow_command.py, dest: /usr/local/sbin/airflow, mode: "0755"}
  delegate_to: "{{ item.0 }}"
  run_once: true
  loop: "{{ ([release_steps.hosts.control] + release_steps.hosts.peers) | product(release_files) }}"
  loop_control:
    label: "{{ item.1.dest }}"

- name: Run the API server, the scheduler and the triggerer
  airflow_hybrid.cluster.components:
    names: "{{ release_steps.first_components }}"
    containers: "{{ release_steps.control }}"
    scheduler_files: "{{ release_chart.scheduler_files | default({}) }}"
    logins: "{{ release_steps.logins }}"
  delegate_to: "{{ release_steps.hosts.control }}"
  run_once: true
  register: release_components

# One at a time, so that the others go on serving.
- name: Run them on the other control hosts
  airflow_hybrid.cluster.components:
    names: [api-server, scheduler, triggerer]
    containers: "{{ release_steps.control }}"
    scheduler_files: "{{ release_chart.scheduler_files | default({}) }}"
    logins: "{{ release_steps.logins }}"
  delegate_to: "{{ item }}"
  run_once: true
  loop: "{{ release_steps.hosts.peers }}"
