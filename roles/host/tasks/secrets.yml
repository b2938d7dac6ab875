---
- name: Keep the secrets on this host
  ansible.builtin.copy:
    content: "{{ host_secrets | to_nice_json }}"
    dest: /var/lib/airflow-hybrid/secrets.json
    mode: "0600"
  diff: false
