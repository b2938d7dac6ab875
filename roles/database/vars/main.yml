---
# Each role owns the database of its name, and can connect to no other.
database_roles:
  - {name: airflow, secret: database}
  - {name: celery, secret: results}
database_folder: "{{ database_clusters.files | map(attribute='path') | max | dirname }}"
