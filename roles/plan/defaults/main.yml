---
plan_needs_hosts: true
plan_needs_files: true
plan_purpose: deploy
plan_rotate: false
plan_restored:
plan_baked:
plan_health: false
