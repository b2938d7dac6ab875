---
- name: Hand the work to the new workers
  ansible.builtin.copy:
    content: "{{ release_steps.roster_after | to_nice_json }}"
    dest: /var/lib/airflow-hybrid/roster.json
    group: www-data
    mode: "0640"
  delegate_to: "{{ release_steps.hosts.control }}"
  run_once: true
