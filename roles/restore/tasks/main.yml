---
# Nothing changes here. The plan then takes restore_state for what the control host keeps.
- name: Read the database host's copy of the secrets and the record
  airflow_hybrid.cluster.stored:
  delegate_to: "{{ restore_inventory.backups }}"
  run_once: true
  any_errors_fatal: true
  no_log: true
  register: restore_copy

- name: Choose what to restore
  airflow_hybrid.cluster.restore_source:
    inventory: "{{ restore_inventory }}"
    stored: "{{ restore_stored }}"
    facts: "{{ restore_facts }}"
    copy: "{{ restore_copy }}"
  run_once: true
  no_log: true
  register: restore_source

- name: Fetch the backup from the host that has it
  ansible.builtin.fetch:
    src: "{{ restore_source.remote }}"
    dest: "{{ restore_source.file }}"
    flat: true
  delegate_to: "{{ restore_source.host or restore_inventory.backups }}"
  become: false
  run_once: true
  check_mode: false
  changed_when: false
  when: restore_source.remote is not none

- name: Open the backup
  airflow_hybrid.cluster.restore:
    inventory: "{{ restore_inventory }}"
    stored: "{{ restore_stored }}"
    copy: "{{ restore_copy }}"
    file: "{{ restore_source.file }}"
    with_database: "{{ restore_source.with_database }}"
  run_once: true
  no_log: true
  register: restore_state

# A host that replaces a lost one cannot ask yet. It refuses the time once it has pgBackRest.
- name: Hold the time against the archive
  ansible.builtin.import_role:
    name: airflow_hybrid.cluster.archive
    tasks_from: check
    rolespec_validate: false
  vars:
    archive_time: "{{ restore_inventory.cluster.restore_to }}"
    archive_host: "{{ restore_inventory.backups }}"
  when:
    - restore_inventory.cluster.restore_to is not none
    - restore_facts[restore_inventory.backups].archive.reads | default(false)
