---
- name: Put the release in place
  any_errors_fatal: true
  block:
    # Under another name: in a role that a step imports, this role's argument would win over what the undo passes.
    - name: Activate the release
      ansible.builtin.include_tasks: activate.yml
      vars:
        release_steps: "{{ release_plan }}"
  rescue:
    - name: Put the previous release back
      ansible.builtin.include_tasks: undo.yml
      when: release_plan.can_undo and not ansible_check_mode

    - name: Fail
      ansible.builtin.fail:
        msg: The run failed. The cause is above.
      run_once: true

- name: Make the first backup, or give a new host its copies
  ansible.builtin.import_role:
    name: airflow_hybrid.cluster.backup
    tasks_from: run
  vars:
    backup_host: "{{ release_plan.hosts.backups }}"
    backup_arguments: [make, nightly]
  when: release_plan.first_backup

- name: Uninstall the chart from a cluster that is no longer used
  airflow_hybrid.cluster.remove_chart:
    kubeconfig: "{{ release_plan.former_chart.kubeconfig }}"
    namespaces: "{{ release_plan.former_chart.namespaces }}"
    owner: "{{ release_plan.former_chart.owner }}"
  when: release_plan.former_chart is not none and inventory_hostname == release_plan.hosts.control

- name: Remove old images
  airflow_hybrid.cluster.prune:
    keep: "{{ release_plan.keep_images }}"
    history: "{{ release_plan.record_after.history }}"
    registry: "{{ release_plan.prune[inventory_hostname].registry | default(omit) }}"
    logins: "{{ release_plan.prune[inventory_hostname].logins | default([]) }}"
  when: inventory_hostname in release_plan.prune

- name: Name the workers that were missed
  ansible.builtin.fail:
    msg: >-
      {{ inventory_hostname }} could not be reached. Run site.yml when it is back,
      or set its airflow_worker_state to drained or absent.
  when: inventory_hostname in release_plan.hosts.missed
