---
- name: Choose Airflow's version
  airflow_hybrid.cluster.version:
    cluster: "{{ plan_input.inventory.cluster }}"
    record: "{{ image_record }}"
    repository: "{{ image_repository }}"
    logins: "{{ image_logins }}"
  register: image_version

- name: Find or build the image
  airflow_hybrid.cluster.bake:
    cluster: "{{ plan_input.inventory.cluster | combine({'default_version': image_version.default}) }}"
    repository: "{{ image_repository }}"
    image: "{{ image_ready }}"
    deployed: "{{ image_record.current | default(none) is not none }}"
    logins: "{{ image_logins }}"
  register: image_baked

- name: Gate the DAGs
  airflow_hybrid.cluster.gate:
    cluster: "{{ plan_input.inventory.cluster }}"
    image: "{{ image_baked.image }}"
    plan: "{{ image_plan }}"
    record: "{{ image_record }}"
    secrets: "{{ image_secrets }}"
  register: image_gate

- name: Push the image
  airflow_hybrid.cluster.push:
    tags: "{{ image_baked.tags }}"
    logins: "{{ image_logins }}"
  when: image_baked.built and not ansible_check_mode
  register: image_pushed
