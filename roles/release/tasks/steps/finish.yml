---
- name: Record the release
  ansible.builtin.import_tasks: ../record.yml
  vars:
    release_record: "{{ release_steps.record_after }}"
    release_keepers: "{{ release_steps.hosts.keepers }}"
    release_serial: "{{ release_steps.serial }}"
