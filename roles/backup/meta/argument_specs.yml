---
argument_specs:
  main:
    short_description: Set up the nightly backup
    options:
      backup_plan: {type: dict, required: true, description: The settings of files/backup.py.}
  fetch:
    short_description: Make a backup and bring it to the operator's machine
    options:
      backup_inventory: {type: dict, required: true, description: The parsed inventory.}
  run:
    short_description: Run the backup program once
    options:
      backup_host: {type: str, required: true, description: Where it is installed.}
      backup_arguments: {type: list, required: true, description: As at the top of files/backup.py.}
