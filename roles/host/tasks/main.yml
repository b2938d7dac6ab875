---
- name: Make the folders
  ansible.builtin.file:
    path: "{{ item }}"
    state: directory
    mode: "0755"
  loop: "{{ host_plan.registry_trust + (['/var/lib/airflow-hybrid'] if host_plan.owned and not plan_survey.host.owner else []) }}"
  when: item not in plan_survey.host.trusts

# Before anything uses them, so that an interrupted run finds the same ones again.
- name: Keep a new cluster's secrets
  ansible.builtin.import_tasks: secrets.yml
  when: inventory_hostname in plan_site.plan.keepers and not plan_survey.host.secrets

- name: Mark the host as this cluster's
  ansible.builtin.copy:
    content: "{{ plan_site.secrets.cluster | to_nice_json }}"
    dest: /var/lib/airflow-hybrid/owner.json
    mode: "0644"
  when: host_plan.owned and not plan_survey.host.owner

# policy_rc_d keeps each service from starting with its package's open defaults.
- name: Install the packages
  ansible.builtin.apt:
    name: "{{ host_plan.missing_packages }}"
    install_recommends: false
    update_cache: true
    policy_rc_d: 101
  environment: "{{ host_proxy if host_proxy.http_proxy else {} }}"
  when: host_plan.missing_packages | length > 0

- name: Trust the cluster's registry
  ansible.builtin.copy:
    content: "{{ plan_site.secrets.ca.certificate }}"
    dest: "{{ item }}/ca.crt"
    mode: "0644"
  loop: "{{ host_plan.registry_trust }}"
  when: plan_survey.host.trusts.get(item) != plan_site.secrets.ca.certificate

- name: Run Docker
  airflow_hybrid.cluster.service:
    name: docker
    listens: /run/docker.sock
  when: host_plan.docker
