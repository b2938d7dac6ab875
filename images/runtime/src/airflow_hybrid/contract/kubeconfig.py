"""A kubeconfig for one service account."""

from .settings import Json


def kubeconfig(cluster: Json, token: str) -> Json:
    return {
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": "tasks",
        "contexts": [{"name": "tasks", "context": {"cluster": "tasks", "user": "airflow"}}],
        "clusters": [{"name": "tasks", "cluster": cluster}],
        "users": [{"name": "airflow", "user": {"token": token}}],
    }
