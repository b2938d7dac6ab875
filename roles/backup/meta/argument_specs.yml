---
argument_specs:
  main:
    short_description: Set up the nightly backup
    options:
      backup_plan:
        description: What plan/roles.py has worked out for this host.
        type: dict
        required: true
        options:
          settings: {type: dict, description: Those of files/backup.py.}
          restoring: {type: str, description: The module that the chart restores with too.}
  fetch:
    short_description: Make a backup and bring it to the operator's machine
    options:
      backup_inventory: {type: dict, required: true, description: The parsed inventory.}
  run:
    short_description: Run the backup program once
    options:
      backup_host: {type: str, required: true, description: Where it is installed.}
      backup_arguments: {type: list, required: true, description: As at the top of files/backup.py.}
