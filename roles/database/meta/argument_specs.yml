---
argument_specs:
  main:
    short_description: Run PostgreSQL behind PgBouncer
    options:
      database_plan:
        description: What plan/roles.py has worked out for this host.
        type: dict
        required: true
        options:
          member: {type: dict, description: With several hosts their addresses and this one's name and certificate.}
          port: {type: int, description: Where it listens.}
          tls: {type: str, description: A key and its certificate.}
          passwords: {type: dict, description: By role.}
          connections: {type: dict, description: The sizes of the pools and the limits.}
          shared_buffers: {type: int, description: In MiB.}
          archive: {type: str, description: The settings for the archive. A host that never had one gets none.}
          pgbouncer_conf: {type: str, description: The part that does not follow the cluster's size.}
      database_founds: {type: bool, default: false, description: Whether the other hosts are yet to copy this one's data.}
      database_is_formed: {type: bool, default: false, description: Whether several hosts have chosen a leader before.}
