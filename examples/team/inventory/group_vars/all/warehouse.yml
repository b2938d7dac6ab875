---
# Encrypt this file: ansible-vault encrypt inventory/group_vars/all/warehouse.yml
warehouse_host: warehouse.example.com
warehouse_user: sales
warehouse_password: replace me
