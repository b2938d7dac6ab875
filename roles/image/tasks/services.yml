---
# The chart finds the first by itself. With airflow_image_refresh, the second has Debian's latest updates.
- name: Find or build the services image
  airflow_hybrid.cluster.bake:
    cluster: "{{ image_inventory.cluster }}"
    repository: "{{ image_plan.repository }}"
    logins: "{{ image_plan.logins }}"
    services: true
    refresh: "{{ item }}"
  loop: "{{ [''] + [image_inventory.cluster.image_refresh] | select | list }}"
  register: image_services

- name: Push the services image
  airflow_hybrid.cluster.push:
    tags: "{{ item.tags }}"
    logins: "{{ image_plan.logins }}"
  when: item.built
  loop: "{{ image_services.results }}"
  loop_control:
    label: "{{ item.tags | last }}"

- name: Print the refreshed image, for the value services.image
  ansible.builtin.debug:
    msg: "{{ image_services.results[-1].tags | last }}"
  when: image_services.results | length > 1
