"""Cluster policies: where a task runs, and what its pod gets. Each runs after the team's own."""

from pathlib import PurePosixPath
from typing import Any

from airflow.policies import hookimpl

from ..contract import pod_template, release, settings
from ..contract.settings import CELERY, KUBERNETES, POD_QUEUE
from ..dags.operators import argument, give, is_a


@hookimpl(trylast=True)
def task_policy(task: Any) -> None:
    _wait_where_the_file_is(task)
    # Each task's process comes here for every task of its file, and Airflow's options are slow to read.
    if (extra := (task.executor_config or {}).get("extra_image")) or task.queue == POD_QUEUE:
        _route(task, extra)


def _route(task: Any, extra: str | None) -> None:
    from airflow.configuration import conf

    executors = conf.get("core", "executor")
    names_workers = executors.startswith(CELERY) and task.queue != conf.get("operators", "default_queue")
    if not task.executor and (task.queue == POD_QUEUE or (extra and not names_workers)):
        if KUBERNETES not in executors:
            how = "Set airflow_kubeconfig, or tasks.enabled in the chart."
            _refuse(task, f"asks for a pod, and there is no cluster. {how}")
        give(task, "executor", KUBERNETES)
    if extra:
        _check_image(task, extra)


def _check_image(task: Any, extra: str) -> None:
    try:
        release.check_extra_image(extra, release.load()["extra_images"])
    except ValueError as error:
        _refuse(task, f"cannot run. {error}")
    if KUBERNETES in (task.executor or ""):
        return
    if CELERY not in (task.executor or CELERY):
        _refuse(task, f"has an extra image, which the executor {task.executor} cannot use.")
    # Only the DAG processor has this setting.
    elif (queues := settings.load().get("queues")) is not None and queues.get(task.queue, {}).get("image") != extra:
        _refuse(task, release.lacking(extra, task.queue))


def _wait_where_the_file_is(task: Any) -> None:
    """A deferred FileSensor would look in the triggerer for ever, unless that has the folder too."""
    if not (is_a(task, "FileSensor") and argument(task, "deferrable")):
        return
    path = str(argument(task, "filepath"))
    is_known = path.startswith("/") and "{{" not in path
    if not any(
        PurePosixPath(path).is_relative_to(it) or not is_known for it in settings.ours("triggerer_folders") or ()
    ):
        for name in ("deferrable", "start_from_trigger"):
            if argument(task, name):
                give(task, name, False)


def _refuse(task: Any, why: str) -> None:
    from airflow.exceptions import AirflowClusterPolicyViolation

    raise AirflowClusterPolicyViolation(f'Task "{task.task_id}" {why}')


@hookimpl(trylast=True)
def pod_mutation_hook(pod: Any) -> None:
    from airflow.providers.cncf.kubernetes.pod_generator import PodGenerator
    from kubernetes.utils import parse_quantity

    # KubernetesPodOperator calls this hook too, for a pod that is not ours.
    if "kubernetes" not in settings.load() or (pod.metadata.labels or {}).get("kubernetes_pod_operator"):
        return
    spec = pod_template.completed(PodGenerator.serialize_pod(pod)["spec"], settings.load())
    # Kubernetes refuses a pod that requests more than the namespace's default limit.
    for container in (*spec.get("initContainers", []), *spec["containers"]):
        resources = container.get("resources", {})
        if "memory" in resources.get("requests", {}) and "memory" not in resources.get("limits", {}):
            amounts = resources["requests"]["memory"], settings.load()["kubernetes"]["memory_limit"]
            resources.setdefault("limits", {})["memory"] = max(amounts, key=parse_quantity)
    pod.spec = PodGenerator.deserialize_model_dict({"spec": spec}).spec
