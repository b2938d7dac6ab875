---
- name: Run a local Airflow, with the DAG folder live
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

    - name: Find or build the images
      when: plan_input.inventory.cluster.dev_state == 'started'
      block:
        - name: Bake
          ansible.builtin.import_role:
            name: airflow_hybrid.cluster.image
            tasks_from: local
          vars:
            image_inventory: "{{ plan_input.inventory }}"
            image_dags: false

        - name: Find or build PostgreSQL's image
          airflow_hybrid.cluster.bake:
            cluster: "{{ plan_input.inventory.cluster }}"
            services: true
            refresh: ""
            local: true
          register: dev_services

    - name: Start or stop it
      airflow_hybrid.cluster.dev:
        cluster: "{{ plan_input.inventory.cluster }}"
        unplain: "{{ plan_input.unplain }}"
        images:
          airflow: "{{ image_baked.image | default(none) }}"
          services: "{{ dev_services.image | default(none) }}"
      no_log: true
