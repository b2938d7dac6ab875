---
argument_specs:
  main:
    short_description: Run a service on one of several hosts
    options:
      leader_unit: {type: str, required: true, description: The service.}
      leader_choice: {type: dict, required: true, description: Its name and data folder in Patroni or a login for a lock in the database.}
