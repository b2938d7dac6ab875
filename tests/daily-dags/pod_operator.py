"""KubernetesPodOperator, in the image and the namespace that the run names."""

from airflow.providers.cncf.kubernetes.operators.pod import KubernetesPodOperator
from airflow.sdk import DAG

POD = {"image": "{{ dag_run.conf.image }}", "cmds": ["echo", "printed in its own pod"]}

with DAG("pod_operator", schedule=None, is_paused_upon_creation=False):
    KubernetesPodOperator(task_id="waits", **POD)
    KubernetesPodOperator(task_id="defers", deferrable=True, **POD)

with DAG("pod_operator_elsewhere", schedule=None, is_paused_upon_creation=False):
    KubernetesPodOperator(task_id="waits", namespace="airflow-tasks", **POD)
