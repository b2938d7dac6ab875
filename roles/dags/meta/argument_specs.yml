---
argument_specs:
  main:
    short_description: Gate the DAG folder on the running release and switch to it
    options:
      dags_inventory: {type: dict, required: true, description: The inventory as the role plan has read it.}
