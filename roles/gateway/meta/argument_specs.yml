---
argument_specs:
  main:
    short_description: Run nginx in front of the API and as the log store
    options:
      gateway_plan:
        description: What plan/roles.py has worked out for this host.
        type: dict
        required: true
        options:
          web: {type: int, description: The port for people.}
          internal: {type: int, description: The port for workers and pods.}
          api: {type: int, description: The API servers' port.}
          ipv6: {type: bool, description: Whether to listen on IPv6 too.}
          path: {type: str, description: That of airflow_url.}
          peers: {type: list, description: The other control hosts' addresses.}
          is_one_of_several: {type: bool, description: Whether those have gateways too.}
          log_copies: {type: dict, description: The settings of files/copy_logs.py where there are other gateways.}
          ca_file: {type: str, description: To verify those with.}
          tls: {type: str, description: A key and its certificate.}
          users: {type: str, description: The logins as an htpasswd file.}
          retired_logins: {type: list, description: Those from before a rotation that tasks may still use.}
          retention_days: {type: int, description: How long logs are kept.}
          retention_program: {type: str, description: The one that the chart runs too.}
          http_conf: {type: str, description: The log store's part of nginx's http block.}
          location_conf: {type: str, description: That of its location.}
