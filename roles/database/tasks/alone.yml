---
- name: Run PostgreSQL
  airflow_hybrid.cluster.service:
    name: postgresql@{{ database_folder | basename }}-main
    files: >-
      {{ [database_folder ~ '/main/conf.d/airflow.conf']
         + ([database_folder ~ '/main/conf.d/archive.conf'] if database_plan.archive is defined else []) }}
    revive: true
    listens: "5432"

# It runs nothing, and is otherwise inactive until the first reboot. Airflow's units stop before it.
- name: Start the unit that stands for all of PostgreSQL
  ansible.builtin.systemd_service:
    name: postgresql
    state: started
