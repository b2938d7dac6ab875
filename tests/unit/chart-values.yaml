---
registryLogins:
  - {registry: registry.example.com, username: pull, password: example}
hosted:
  cluster: {name: example, id: "0123"}
  taskSettings:
    airflow-settings-1: {settings.json: "{}"}
