---
- name: Choose Airflow's version
  airflow_hybrid.cluster.version:
    cluster: "{{ image_inventory.cluster }}"
    record: "{{ image_plan.record }}"
    repository: "{{ image_plan.repository }}"
    logins: "{{ image_plan.logins }}"
  register: image_version

- name: Find or build the image
  airflow_hybrid.cluster.bake:
    cluster: "{{ image_inventory.cluster | combine({'default_version': image_version.default}) }}"
    repository: "{{ image_plan.repository }}"
    folder: "{{ image_inventory.folder }}"
    image: "{{ image_plan.ready }}"
    record: "{{ image_plan.record }}"
    as_judged: "{{ image_plan.as_judged }}"
    logins: "{{ image_plan.logins }}"
  register: image_baked

- name: Gate the DAGs
  airflow_hybrid.cluster.gate:
    cluster: "{{ image_inventory.cluster }}"
    image: "{{ image_baked.image }}"
    judged: "{{ image_baked.is_running is defined or (image_plan.as_judged and image_baked.image == image_plan.source) }}"
    plan: "{{ image_plan.plan }}"
    record: "{{ image_plan.record }}"
    secrets: "{{ image_plan.secrets }}"
  register: image_gate

- name: Push the image
  airflow_hybrid.cluster.push:
    tags: "{{ image_baked.tags }}"
    logins: "{{ image_plan.logins }}"
  when: image_baked.built and not ansible_check_mode
  register: image_pushed

- name: Return the image
  ansible.builtin.set_fact:
    image_result:
      image: "{{ image_pushed.image | default(image_baked.image) }}"
      tags: "{{ image_baked.tags }}"
      report: "{{ image_gate.report }}"
      is_running: "{{ image_baked.is_running is defined }}"
      same_base: "{{ image_baked.same_base | default(false) }}"
