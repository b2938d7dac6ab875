---
argument_specs:
  main:
    short_description: Gate the DAG folder on the running release and switch to it
    options:
      dags_stored: {type: dict, required: true, description: What the role plan has read from the hosts.}
