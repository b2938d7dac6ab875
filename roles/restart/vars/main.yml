---
restart_members: "{{ restart_inventory.groups.database if restart_inventory.groups.database | length > 1 else [] }}"
