---
host_plan: "{{ plan_site.plan.hosts[inventory_hostname] }}"
host_proxy:
  http_proxy: "{{ plan_input.inventory.cluster.package_proxy }}"
  https_proxy: "{{ plan_input.inventory.cluster.package_proxy }}"
  no_proxy: "{{ plan_input.inventory.cluster.package_no_proxy | join(',') }}"
