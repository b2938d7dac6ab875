---
# All of Airflow on the machine that you are on: ansible-playbook -i inventories/single-node site.yml
all:
  hosts:
    machine:
      # For another machine, give its ansible_host and ansible_user in place of these two.
      ansible_connection: local
      airflow_address: localhost
  vars:
    airflow_dags_dir: ../../examples/without-pods

airflow_control:
  hosts:
    machine:
airflow_database:
  hosts:
    machine:
