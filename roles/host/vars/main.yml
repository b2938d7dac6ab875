---
host_plan: "{{ plan_site.plan.hosts[inventory_hostname] }}"
host_proxy: "{{ plan_input.inventory.cluster.package_proxy }}"
