---
- name: Build, gate and push the image on this machine
  hosts: localhost
  gather_facts: false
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
      vars:
        image_inventory: "{{ plan_input.inventory }}"
        image_plan: "{{ plan_input.offline_image }}"

    - name: Bake the chart's services
      ansible.builtin.import_role:
        name: airflow_hybrid.cluster.image
        tasks_from: services
      vars:
        image_inventory: "{{ plan_input.inventory }}"
        image_plan: "{{ plan_input.offline_image }}"

    - name: Print the extra images, for the chart's value image.extras
      ansible.builtin.debug:
        msg: "{{ image_result.report.extra_images }}"
      when: image_result.report.extra_images | default({}) | length > 0

    - name: Print the image by digest
      ansible.builtin.debug:
        msg: "{{ image_result.image }}"
