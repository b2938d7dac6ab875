---
- name: Find or build the image, with no registry
  airflow_hybrid.cluster.bake:
    cluster: "{{ image_inventory.cluster }}"
    dags: "{{ image_dags }}"
    folder: "{{ image_inventory.folder }}"
    image: "{{ image_inventory.cluster.image }}"
    local: true
  register: image_baked
