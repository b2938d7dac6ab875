---
argument_specs:
  main:
    short_description: Take the steps of a release and go back if one fails
    options:
      release_plan: {type: dict, required: true, description: What release/steps.py has worked out.}
  judge:
    short_description: Refuse a release while nothing has changed
    options:
      release_plan: {type: dict, required: true, description: What release/steps.py has worked out.}
  record:
    short_description: Write the record
    options:
      release_record: {type: dict, required: true, description: The content of record.json.}
      release_keepers: {type: list, required: true, description: The hosts that keep it.}
      release_serial: {type: int, description: The least number of this write.}
  stop:
    short_description: Stop the control components
    options:
      release_running: {type: list, required: true, description: Each one's host and name.}
