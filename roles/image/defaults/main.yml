---
# Playbooks set these. The variables of an inventory are in docs/variables.md.
image_repository:
image_ready:
image_logins: "{{ plan_input.logins }}"
image_plan: "{{ plan_input.offline_plan }}"
image_record:
image_secrets:
