---
# New workers start in standby and take real work only after the proof. The DAG processor goes last,
# so that no worker is sent a task that its image lacks.
- name: Remove the components of a control host that leaves
  airflow_hybrid.cluster.components:
    names: [api-server, scheduler, triggerer]
    absent: true
  when: release_reached and plan_site.plan.hosts[inventory_hostname].leaves_control

- name: Upgrade the database
  ansible.builtin.import_tasks: migrate.yml
  when: release_steps.record_holding is not none

- name: Prepare the cluster
  delegate_to: "{{ release_control }}"
  run_once: true
  block:
    - name: Make a new database's tables, and set the admin's password and the pool
      airflow_hybrid.cluster.admin:
        command: prepare
        arguments: "{{ release_steps.prepare }}"
        container: "{{ release_steps.migration }}"
      when: release_steps.prepare | length > 0

    - name: Record that the release has begun
      ansible.builtin.import_tasks: record.yml
      vars:
        release_record: "{{ release_steps.record_before }}"
      when: release_steps.record_before != plan_stored.record or release_steps.record_is_unsaved

    - name: List new workers for standby
      ansible.builtin.copy:
        content: "{{ release_steps.roster_before | to_nice_json }}"
        dest: /var/lib/airflow-hybrid/roster.json
        group: www-data
        mode: "0640"
      when: release_steps.roster_before != plan_stored.roster

- name: Start the workers
  ansible.builtin.import_role:
    name: airflow_hybrid.cluster.worker
  when: inventory_hostname in release_steps.workers

- name: Switch the control side
  delegate_to: "{{ release_control }}"
  run_once: true
  block:
    - name: Install the chart
      airflow_hybrid.cluster.chart:
        kubeconfig: "{{ release_settings.kubeconfig }}"
        namespace: "{{ plan_site.plan.kubernetes.release_namespace }}"
        values: "{{ release_steps.chart }}"
      when: release_steps.chart is not none
      no_log: true
      register: release_chart

    - name: Try the way from a pod to the image and to the control host
      airflow_hybrid.cluster.probe:
        kubeconfig: "{{ release_settings.kubeconfig }}"
        scheduler: "{{ release_steps.control.scheduler }}"
        seconds: "{{ release_settings.proof_timeout }}"
      when: release_steps.probe and plan_site.purpose == 'deploy' and not release_settings.skip_checks
      no_log: true

    # The running release may still need what the new one drops, so that goes at the end.
    - name: Make and change Airflow's objects
      ansible.builtin.import_tasks: sync.yml
      vars:
        release_removes: false
      when: release_steps.sync == 'early'

    - name: Fetch the Git repositories
      airflow_hybrid.cluster.admin:
        command: repositories
        container: "{{ release_steps.migration }}"
      when:
        - release_settings.git_dags | length > 0 and release_steps.unproved and release_steps.sync != 'late'
        - plan_site.purpose == 'deploy' and not release_settings.skip_checks

    - name: Write the control components' unit, and the command airflow
      ansible.builtin.copy:
        src: "{{ item.1.src }}"
        dest: "{{ item.1.dest }}"
        mode: "{{ item.1.mode }}"
      delegate_to: "{{ item.0 }}"
      loop: "{{ ([release_control] + plan_site.plan.peers | list) | product(release_files) }}"
      loop_control:
        label: "{{ item.1.dest }}"

    - name: Wait for tasks that have started since
      ansible.builtin.import_tasks: wait.yml
      when: release_steps.at_risk.local | default(false)

    - name: Run the API server, the scheduler and the triggerer
      airflow_hybrid.cluster.components:
        names: "{{ ['api-server', 'scheduler', 'triggerer'] + (['dag-processor'] if release_steps.parse_first else []) }}"
        containers: "{{ release_steps.control }}"
        scheduler_files: "{{ release_chart.scheduler_files | default({}) }}"
        logins: "{{ plan_site.pull_logins }}"
      register: release_components

    # One at a time, so that the others go on serving.
    - name: Run them on the other control hosts
      airflow_hybrid.cluster.components:
        names: [api-server, scheduler, triggerer]
        containers: "{{ release_steps.control }}"
        scheduler_files: "{{ release_chart.scheduler_files | default({}) }}"
        logins: "{{ plan_site.pull_logins }}"
      delegate_to: "{{ item }}"
      loop: "{{ plan_site.plan.peers.keys() }}"

    - name: Run a real task on every worker and in a pod
      airflow_hybrid.cluster.prove:
        unproved: "{{ release_steps.unproved }}"
        targets: "{{ release_steps.targets }}"
        seconds: "{{ release_settings.proof_timeout }}"
      when: plan_site.purpose != 'undo' and not release_settings.skip_checks

    - name: Hand the work to the new workers
      ansible.builtin.copy:
        content: "{{ release_steps.roster_after | to_nice_json }}"
        dest: /var/lib/airflow-hybrid/roster.json
        group: www-data
        mode: "0640"
      when: release_steps.roster_after != release_steps.roster_before

- name: Settle the workers
  ansible.builtin.import_role:
    name: airflow_hybrid.cluster.worker
    tasks_from: settle
  when: release_reached and inventory_hostname in groups.get('airflow_workers', [])

- name: Free a host that has left the cluster
  ansible.builtin.file:
    path: /var/lib/airflow-hybrid/owner.json
    state: absent
  when: release_reached and plan_site.plan.hosts[inventory_hostname].leaves

- name: Switch the DAGs
  delegate_to: "{{ release_control }}"
  run_once: true
  block:
    - name: Wait for removed tasks that have started since
      ansible.builtin.import_tasks: wait.yml
      when: not release_steps.at_risk.local | default(false)

    - name: Run the DAG processor
      airflow_hybrid.cluster.components:
        names: [dag-processor]
        containers: "{{ release_steps.control }}"
        logins: "{{ plan_site.pull_logins }}"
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
      when:
        - release_parsed.answer.waiting | default([]) | length > 0
        - plan_site.purpose == 'deploy' and not release_settings.skip_checks

    - name: End the hold
      airflow_hybrid.cluster.admin:
        command: prepare
        arguments: {pool_slots: "{{ plan_site.plan.limits.default_pool }}"}
        container: "{{ release_steps.migration }}"
      when: release_steps.record_holding is not none

    - name: Encrypt what is stored with the new Fernet key
      airflow_hybrid.cluster.admin:
        command: rotate-fernet-key
      when: release_steps.reencrypt

    - name: Remove the objects that the inventory no longer has
      ansible.builtin.import_tasks: sync.yml
      vars:
        release_removes: true
      when: release_steps.sync == 'late' or release_sync.left | default(false)

    - name: Record the release
      ansible.builtin.import_tasks: record.yml
      vars:
        release_record: "{{ release_steps.record_after }}"
      when: release_steps.record_after != release_steps.record_before
