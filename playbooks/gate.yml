---
- name: Bake and gate on this machine, and push nothing
  hosts: localhost
  gather_facts: false
  become: false
  vars:
    # Discovery would take the newest name on the PATH, which under pyenv may not run.
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
  tasks:
    - name: Read the inventory
      ansible.builtin.import_role:
        name: airflow_hybrid.cluster.plan
        tasks_from: inventory
      vars:
        plan_needs_hosts: false

    - name: Bake
      ansible.builtin.import_role:
        name: airflow_hybrid.cluster.image
        tasks_from: local
      vars:
        image_inventory: "{{ plan_input.inventory }}"
        image_dags: true

    - name: Add the team's tests
      airflow_hybrid.cluster.bake:
        cluster: "{{ plan_input.inventory.cluster }}"
        tests_for: "{{ image_baked.image }}"
        local: true
      when: plan_input.inventory.cluster.tests_dir is not none
      register: gate_tests

    - name: Gate the DAGs, and run the tests
      airflow_hybrid.cluster.gate:
        cluster: "{{ plan_input.inventory.cluster }}"
        image: "{{ image_baked.image }}"
        tests: "{{ gate_tests.image | default(none) }}"
        plan: "{{ plan_input.offline_plan }}"
        record:
        secrets:
      register: gate_result

    - name: Say what passed
      ansible.builtin.debug:
        msg: "{{ gate_result.report.dags | length }} DAGs pass the gate."
