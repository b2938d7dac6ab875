---
argument_specs:
  main:
    short_description: Choose a backup and open it. Sets restore_state
    options:
      restore_inventory: {type: dict, required: true, description: The parsed inventory.}
      restore_facts: {type: dict, required: true, description: What the survey found on each host.}
      restore_stored: {type: dict, required: true, description: What the control host keeps.}
  load:
    short_description: Put its dump in the database's place
    options:
      restore_plan:
        description: What the plan has worked out.
        type: dict
        required: true
        options:
          dump: {type: str, description: The file on the operator's machine.}
          time: {type: str, description: The time at which to take the database from the archive in place of that file.}
          record: {type: dict, description: One that says that a restore has begun.}
          keepers: {type: list, description: The hosts that keep the record.}
          serial: {type: int, description: The least number of its next write.}
          running: {type: list, description: The components to stop.}
