---
- name: Plan the way back
  run_once: true
  no_log: true
  block:
    - name: Read how far the failed release got
      ansible.builtin.import_tasks: stored.yml

    - name: Plan for the workers and the address as they were
      airflow_hybrid.cluster.plan:
        facts: "{{ plan_facts }}"
        stored: "{{ plan_stored }}"
        purpose: undo
      register: plan_back

    - name: Work out the steps back
      airflow_hybrid.cluster.rollout:
        cluster: "{{ plan_input.inventory.cluster }}"
        facts: "{{ plan_facts }}"
        site: "{{ plan_back }}"
        baked:
      register: plan_steps_back
