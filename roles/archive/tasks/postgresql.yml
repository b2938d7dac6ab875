---
- name: Write PostgreSQL's settings for the archive
  ansible.builtin.copy:
    content: "# Managed by airflow-hybrid.\n{{ archive_settings }}"
    dest: "{{ archive_conf_folder }}/archive.conf"
    mode: "0644"
