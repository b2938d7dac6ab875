---
- name: Wait for DAGs that have no versions
  delegate_to: "{{ release_steps.hosts.control }}"
  run_once: true
  block:
    - name: Wait until the DAGs are loaded
      airflow_hybrid.cluster.admin:
        command: parsed
        arguments:
          dags: "{{ release_steps.dags }}"
          since: "{{ release_processor.since | default(release_components.since, true) }}"
      when: "'dag-processor' in release_processor.restarted | default([]) + release_components.restarted"
      register: release_parsed

    - name: Name the DAGs that did not load
      ansible.builtin.fail:
        msg: >-
          The DAG processor has not loaded {{ release_parsed.answer.waiting | join(', ') }}.
          Import errors: {{ release_parsed.answer.errors | default({}) }}
      when: release_steps.checks and release_parsed.answer.waiting | default([]) | length > 0
