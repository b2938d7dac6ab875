---
argument_specs:
  main:
    short_description: Restart one host's services or reboot it
    options:
      restart_inventory: {type: dict, required: true, description: The parsed inventory.}
