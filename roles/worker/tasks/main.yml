---
- name: Write the worker's units
  ansible.builtin.copy:
    src: "{{ item }}"
    dest: /etc/systemd/system/{{ item }}
    mode: "0644"
  loop: [airflow-worker@.service, airflow-worker-cleanup@.service]

- name: Limit the worker's memory
  ansible.builtin.template:
    src: airflow_workers.slice.j2
    dest: /etc/systemd/system/airflow_workers.slice
    mode: "0644"

- name: Start the worker, beside any older one
  airflow_hybrid.cluster.worker:
    wanted: "{{ worker_plan }}"
    logins: "{{ worker_logins }}"
