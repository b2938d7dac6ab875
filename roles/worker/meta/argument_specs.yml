---
argument_specs:
  main:
    short_description: Start a worker beside any older one
    options:
      worker_plan: {type: dict, required: true, description: Its generation with the container and the mode and memory.}
      worker_logins: {type: list, required: true, description: For the registries.}
  settle:
    short_description: Wait until every generation follows the roster
    options:
      worker_plan: {type: dict, description: The same. A host that is to run no worker has none.}
      worker_logins: {type: list, required: true, description: For the registries.}
