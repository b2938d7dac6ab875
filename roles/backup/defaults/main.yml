---
# Other roles set this. The variables of an inventory are in docs/variables.md.
backup_arguments: []
