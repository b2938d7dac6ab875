---
argument_specs:
  main:
    short_description: Run the image registry behind nginx
    options:
      registry_plan:
        description: What plan/roles.py has worked out for this host.
        type: dict
        required: true
        options:
          port: {type: int, description: Where it listens.}
          ipv6: {type: bool, description: Whether to listen on IPv6 too.}
          tls: {type: str, description: A key and its certificate.}
          users: {type: str, description: The logins as an htpasswd file.}
          new_nginx: {type: bool, description: Whether nginx still has its package's welcome page.}
