"""Pods that Kubernetes does not take at once, tasks of several turns, and a deadline's callback."""

from datetime import UTC, datetime, timedelta

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, Variable, conf, task
from airflow.sdk.definitions.callback import SyncCallback
from airflow.sdk.definitions.deadline import DeadlineAlert, DeadlineReference
from kubernetes.client import models as k8s


def dag(name, **options):
    return DAG(name, schedule=None, is_paused_upon_creation=False, **options)


def in_a_pod(name, labels=None, **spec):
    pod = k8s.V1Pod(
        metadata=k8s.V1ObjectMeta(labels=labels), spec=k8s.V1PodSpec(containers=[k8s.V1Container(name="base")], **spec)
    )
    BashOperator(task_id=name, bash_command="true", queue="kubernetes", executor_config={"pod_override": pod})


with dag("rejected"):
    in_a_pod("only", node_name="k8s1", node_selector={"welcome": "yes"})

with dag("never_admitted"):
    for number in range(17):
        in_a_pod(f"t{number}", labels={"admit": "never"})

with dag("missing_volume"):
    claim = k8s.V1PersistentVolumeClaimVolumeSource(claim_name="missing")
    in_a_pod("only", volumes=[k8s.V1Volume(name="data", persistent_volume_claim=claim)])

for executor in ("KubernetesExecutor", "CeleryExecutor"):
    callback = SyncCallback("builtins.dict", executor=executor)
    with dag(
        f"late_{executor}", deadline=DeadlineAlert(DeadlineReference.DAGRUN_QUEUED_AT, timedelta(seconds=2), callback)
    ):
        BashOperator(task_id="slow", bash_command="sleep 15", queue="kubernetes")

with dag("many_turns"):

    @task.sensor(mode="reschedule", poke_interval=0.1)
    def turns():
        turn = int(Variable.get("turn", default=0)) + 1
        Variable.set("turn", str(turn))
        print(f"turn {turn} at {datetime.now(UTC)}")
        return turn >= 15

    turns()

with dag("settings"):
    for queue in ("default", "kubernetes"):
        task(lambda: conf.get("team", "literal"), task_id=f"option_{queue}", queue=queue)()
        task(lambda: Variable.get("absent", default="the default"), task_id=f"variable_{queue}", queue=queue)()
