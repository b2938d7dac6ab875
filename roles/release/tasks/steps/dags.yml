---
- name: Switch the DAGs
  delegate_to: "{{ release_steps.hosts.control }}"
  run_once: true
  block:
    - name: Run the DAG processor
      airflow_hybrid.cluster.components:
        names: [dag-processor]
        containers: "{{ release_steps.control }}"
        logins: "{{ release_steps.logins }}"
      register: release_processor

    - name: Wait until the DAGs are loaded
      airflow_hybrid.cluster.admin:
        command: parsed
        arguments:
          dags: "{{ release_steps.dags }}"
          since: "{{ release_processor.since or release_components.since }}"
      when: "'dag-processor' in release_processor.restarted + release_components.restarted"
      register: release_parsed

    - name: Name the DAGs that did not load
      ansible.builtin.fail:
        msg: >-
          The DAG processor has not loaded {{ release_parsed.answer.waiting | join(', ') }}.
          Import errors: {{ release_parsed.answer.errors | default({}) }}
      when: release_steps.checks and release_parsed.answer.waiting | default([]) | length > 0
