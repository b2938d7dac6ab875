---
- name: Give each gateway the images
  airflow_hybrid.cluster.spread:
    registry: "{{ release_steps.spread.registries[item] }}"
    sources: "{{ release_steps.spread.sources }}"
    tags: "{{ release_steps.spread.tags }}"
    image: "{{ release_steps.spread.image }}"
    logins: "{{ release_steps.spread.logins }}"
  delegate_to: "{{ item }}"
  run_once: true
  loop: "{{ release_steps.spread.registries | list }}"
