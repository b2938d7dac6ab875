---
# Work for the whole cluster is delegated to the control host, so that --limit may leave that host out.
release_control: "{{ groups.airflow_control[0] }}"
release_settings: "{{ plan_input.inventory.cluster }}"
release_reached: "{{ inventory_hostname in plan_site.plan.hosts }}"
release_schedules: "{{ inventory_hostname == release_control or inventory_hostname in plan_site.plan.peers }}"
release_files:
  - {src: airflow@.service, dest: /etc/systemd/system/airflow@.service, mode: "0644"}
  - {src: airflow_command.py, dest: /usr/local/sbin/airflow, mode: "0755"}
