---
# From 2.19 on, text that comes back from a plugin is never templated again.
requires_ansible: ">=2.19.0"
