---
# Playbooks set these. The variables of an inventory are in docs/variables.md.
plan_needs_hosts: true
plan_needs_files: true
plan_purpose: deploy
plan_rotate: false
plan_health: false
