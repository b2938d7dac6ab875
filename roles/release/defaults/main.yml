---
# Playbooks set this: deploy or rollback. The variables of an inventory are in docs/variables.md.
release_purpose: deploy
