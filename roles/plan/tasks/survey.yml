---
# The plan decides what an unreachable host means: a worker does not hold up the others.
- name: Survey the hosts
  airflow_hybrid.cluster.survey:
    health: "{{ plan_health }}"
    sent: "{{ now().timestamp() }}"
  ignore_unreachable: true
  when: inventory_hostname not in plan_unleased
  register: plan_survey

- name: Collect what was found, with nothing for a host that is unreachable
  ansible.builtin.set_fact:
    plan_facts: "{{ dict(ansible_play_hosts_all | zip(plan_found)) }}"
  vars:
    plan_found: "{{ ansible_play_hosts_all | map('extract', hostvars, ['plan_survey', 'host']) | map('default', none) }}"
  run_once: true

- name: Read what is kept
  ansible.builtin.import_tasks: stored.yml
