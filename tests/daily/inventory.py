"""What the team of these tests has written."""

from pathlib import Path

SECRET = "s3cret p@ss/w:rd$HOME%41 'ü'"
TOKEN = "metrics-token-0123456789abcdefghijklmnop"
OBJECTS = {
    "roles": {"Runner": {"DAG:reads": ["can_read", "can_edit"], "Pools": ["can_read"]}},
    "users": {"runner": {"roles": ["Runner"], "password": SECRET}},
    "connections": {
        "as_code": {"conn_type": "generic", "password": SECRET, "port": 5432},
        "as_uri": "postgres://reader:p%40ss@db.example.com:5433/sales?sslmode=require",
    },
    "variables": {"as_code": "größer\nand more", "table": {"a": [1, 2]}},
    "pools": {"sales": 3},
}
VARIABLES = {f"airflow_{kind}": objects for kind, objects in OBJECTS.items()} | {
    "airflow_metrics_token": TOKEN,
    "airflow_requirements": ["apache-airflow-providers-hashicorp"],
    "airflow_extra_images": {"heavy": {"requirements": ["humanfriendly==10.0"], "system_packages": ["jq"]}},
    "airflow_kubernetes_operator_namespace": "airflow-operator",
    "airflow_kubernetes_pod_resources": {"requests": {"cpu": "100m"}, "limits": {"memory": "1Gi"}},
    "airflow_kubernetes_pod": {
        "nodeSelector": {"kubernetes.io/hostname": "k8s1"},
        "env": [{"name": "TEAM", "value": "data"}],
        "volumes": [{"name": "scratch", "emptyDir": {}}],
        "volumeMounts": [{"name": "scratch", "mountPath": "/scratch"}],
    },
    "airflow_config": {"kubernetes_executor": {"worker_pods_creation_batch_size": 2}},
}
LOCAL_SETTINGS = """
def task_policy(task):
    if task.task_id.startswith("big_"):
        task.queue = "kubernetes"


def pod_mutation_hook(pod):
    pod.metadata.labels["cost-centre"] = "data"
"""


def git_dag(name, version):
    return Path(__file__).with_name("from_git.py.txt").read_text().replace("NAME", name).replace("VERSION", version)
