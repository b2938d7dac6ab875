---
- name: Start the lab
  hosts: localhost
  gather_facts: false
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
  tasks:
    - name: Start the lab
      ansible.builtin.command:
        argv: ["{{ ansible_playbook_python }}", -m, lab, "{{ item }}"]
        chdir: "{{ playbook_dir }}/.."
      loop: [testing, up]
      changed_when: true
