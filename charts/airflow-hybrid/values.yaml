---
tasks:
  # The namespace for task pods, which the chart makes. It is apart from the release's own,
  # because a task's pod_override can mount anything in its namespace.
  namespace: airflow-tasks
  # The quota. Further pod tasks wait.
  maxPods: 32
  # What a container gets when its task asks for nothing.
  resources:
    requests: {cpu: 250m, memory: 512Mi}
    limits: {memory: 2Gi}

# Logins to pull the image with, each as {registry, username, password}.
registryLogins: []

# The control plane that runs on hosts. site.yml sets all of this.
hosted:
  # The name and id of the cluster that owns the task namespace.
  cluster: {name: "", id: ""}
  # For each Secret that task pods mount, its files.
  taskSettings: {}
  # For each set of Celery workers, its generation, replicas, memory, image and files.
  workers: {}
