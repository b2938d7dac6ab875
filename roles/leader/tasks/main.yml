---
- name: Install the program that starts and stops it
  ansible.builtin.copy:
    src: "{{ item | basename }}"
    dest: "{{ item | dirname }}/"
    mode: "0644"
  loop: "{{ leader_program + ['/etc/systemd/system/airflow-leader@.service'] }}"

- name: Tell it how the host is chosen
  ansible.builtin.copy:
    content: "{{ leader_choice | to_nice_json }}"
    dest: /etc/airflow-hybrid-leader-{{ leader_unit }}.json
    mode: "0600"
  diff: false

- name: Run it
  airflow_hybrid.cluster.service:
    name: airflow-leader@{{ leader_unit }}
    files: "{{ leader_program + ['/etc/airflow-hybrid-leader-' ~ leader_unit ~ '.json'] }}"
