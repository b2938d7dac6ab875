---
- name: Plan the way back
  run_once: true
  no_log: true
  block:
    - name: Read how far the failed release got
      airflow_hybrid.cluster.stored:
        sent: "{{ now().timestamp() }}"
      delegate_to: "{{ groups.airflow_control[0] }}"
      register: plan_left

    - name: Plan for the workers and the address as they were
      airflow_hybrid.cluster.plan:
        inventory: "{{ plan_input.inventory }}"
        facts: "{{ plan_facts }}"
        stored: "{{ plan_left }}"
        purpose: undo
      register: plan_back

    - name: Work out the steps back
      airflow_hybrid.cluster.rollout:
        cluster: "{{ plan_input.inventory.cluster }}"
        facts: "{{ plan_facts }}"
        site: "{{ plan_back }}"
        baked:
      register: plan_steps_back
