---
argument_specs:
  main:
    short_description: Remove the chart and then Airflow from every host
    options:
      uninstall_inventory: {type: dict, required: true, description: The parsed inventory.}
      uninstall_facts: {type: dict, required: true, description: What the survey found on each host.}
      uninstall_stored: {type: dict, required: true, description: What the control host keeps.}
