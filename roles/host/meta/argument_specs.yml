---
argument_specs:
  main:
    short_description: Give a host its packages and units and its mark
    options:
      host_plan:
        description: What plan/roles.py has worked out for this host.
        type: dict
        required: true
        options:
          folders: {type: list, description: Those that it lacks.}
          first_secrets: {type: dict, description: For a keeper that has none.}
          owner: {type: dict, description: The cluster's name and id for a host without a mark.}
          packages: {type: list, description: Those that it lacks.}
          proxy: {type: dict, description: The environment for apt.}
          ca: {type: str, description: The cluster's CA.}
          lacking_ca: {type: list, description: The container engines' folders that need it.}
          mirrors: {type: dict, description: For a folder of containerd's the registries that it stands for.}
          docker: {type: bool, description: Whether it runs containers.}
          control: {type: bool, description: Whether some of those are control components.}
  secrets:
    short_description: Keep the cluster's secrets
    options:
      host_secrets: {type: dict, required: true, description: The content of secrets.json.}
      host_serial: {type: int, description: The least number of this write.}
