---
- name: Keep the secrets on this host
  ansible.builtin.copy:
    content: "{{ plan_site.secrets | to_nice_json }}"
    dest: /var/lib/airflow-hybrid/secrets.json
    mode: "0600"
  diff: false
