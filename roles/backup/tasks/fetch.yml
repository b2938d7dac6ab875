---
- name: Refuse without a key of the operator's
  ansible.builtin.assert:
    that: backup_inventory.cluster.backup_recipients | length > 0
    fail_msg: Set airflow_backup_recipients to the public key that `age-keygen -o backup.key` prints, and keep that file.
    quiet: true

- name: Make a backup
  ansible.builtin.import_tasks: run.yml
  vars:
    backup_host: "{{ inventory_hostname }}"
    backup_arguments: "{{ ['make', 'fetched'] + backup_inventory.cluster.backup_recipients }}"

# With become, Ansible would read the whole file into memory.
- name: Fetch it
  ansible.builtin.fetch:
    src: "{{ backup_result.stdout }}"
    dest: "{{ backup_inventory.cluster.backup_dir or backup_inventory.folder ~ '/../backups' }}/"
    flat: true
  become: false
  register: backup_fetched
  when: not ansible_check_mode

- name: Say where it is
  ansible.builtin.debug:
    msg: "{{ backup_fetched.dest | normpath }}"
  when: not ansible_check_mode
