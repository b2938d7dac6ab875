---
argument_specs:
  main:
    short_description: Bake and gate and push. Sets image_result
    options:
      image_inventory: {type: dict, required: true, description: The parsed inventory.}
      image_plan:
        description: Where the image goes and what it is held against.
        type: dict
        required: true
        options:
          repository: {type: str, description: To push to.}
          ready: {type: str, description: An image to take in the place of a bake.}
          logins: {type: list, description: For the registries.}
          plan: {type: dict, description: The cluster that is to run it.}
          record: {type: dict, description: That cluster's record.}
          secrets: {type: dict, description: Its secrets.}
          as_judged: {type: bool, description: Whether the settings are those that the running release was gated with.}
          source: {type: str, description: The image that the live DAGs came in.}
  local:
    short_description: Bake into this machine's Docker alone. Sets image_baked
    options:
      image_inventory: {type: dict, required: true, description: The parsed inventory.}
      image_dags: {type: bool, required: true, description: Whether the image holds the DAGs.}
  services:
    short_description: Bake and push the chart's second image
    options:
      image_inventory: {type: dict, required: true, description: The parsed inventory.}
      image_plan: {type: dict, required: true, description: As for main.}
