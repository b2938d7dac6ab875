---
# The hosts are those of inventories/lab.
all:
  children:
    airflow_control:
