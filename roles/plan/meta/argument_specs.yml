---
argument_specs:
  inventory:
    short_description: Read the inventory. Sets plan_input
    options:
      plan_needs_hosts: {type: bool, description: False for a bake alone.}
      plan_needs_files: {type: bool, description: Whether the files that it names must exist.}
  main:
    short_description: Make the plan. Sets plan_site and the arguments of the other roles in plan_roles
    options:
      plan_purpose: {type: str, description: Either deploy or rollback.}
      plan_rotate: {type: bool, description: Whether to make new secrets.}
      plan_restored: {type: dict, description: What the role restore has opened.}
  steps:
    short_description: Work out the release. Sets plan_steps
    options:
      plan_baked: {type: dict, description: The result of the role image.}
