---
# Each role owns the database of its name, and can connect to no other.
database_roles: "{{ database_plan.passwords | list }}"
database_folder: "{{ database_clusters.files | map(attribute='path') | max | dirname }}"
database_data: /var/lib/postgresql/{{ database_folder | basename }}/main
