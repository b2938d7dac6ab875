---
- name: Write the record, and the database host's copy
  ansible.builtin.copy:
    content: "{{ release_record | to_nice_json }}"
    dest: /var/lib/airflow-hybrid/record.json
    mode: "0600"
  diff: false
  delegate_to: "{{ item }}"
  run_once: true
  loop: "{{ release_keepers }}"
