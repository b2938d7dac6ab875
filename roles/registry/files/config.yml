---
# Managed by airflow-hybrid. Only nginx can reach the socket, and it checks every login.
version: 0.1
log:
  level: warn
  accesslog: {disabled: true}
storage:
  filesystem: {rootdirectory: /var/lib/docker-registry}
  delete: {enabled: true}
http:
  net: unix
  addr: /run/docker-registry/registry.sock
  relativeurls: true
