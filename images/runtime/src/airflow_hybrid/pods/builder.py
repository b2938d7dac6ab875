"""A workload's pod, built as Airflow's own executor builds it, with the marks by which ours knows it again."""

import json
from typing import Any

from airflow import __version__
from airflow.executors.workloads import ExecuteTask
from airflow.providers.cncf.kubernetes.kubernetes_helper_functions import add_unique_suffix, create_unique_id
from airflow.providers.cncf.kubernetes.pod_generator import PodGenerator, workload_to_command_args

from ..contract import release
from ..contract.pod_template import pod_template
from ..contract.settings import Json
from . import pod_facts
from .serving import Serving


def build(workload: Any, options: Any, scheduler: str, client: Any, serving: Serving) -> Json:
    if isinstance(workload, ExecuteTask):
        place, own = workload.ti.key._asdict(), workload.ti.executor_config or {}
        identity = {pod_facts.ID_ANNOTATION: str(workload.ti.id)}
    elif __version__.startswith("3.2."):
        raise ValueError("A callback runs in a pod only since Airflow 3.3. Name another executor for it.")
    else:
        place, own = {"dag_id": workload.callback.data["dag_id"], "task_id": "deadline-callback", "try_number": 1}, {}
        identity = {pod_facts.CALLBACK_ANNOTATION: workload.callback.id}
    side = serving.release_for(place["dag_id"])
    if file := own.get("pod_template_file"):
        template = PodGenerator.deserialize_model_file(file)
    else:
        template = PodGenerator.deserialize_model_dict(pod_template(side))
    pod = PodGenerator.construct_pod(
        **place,
        pod_id=(name := create_unique_id(place["dag_id"], place["task_id"])),
        namespace=options.kube_namespace,
        scheduler_job_id=scheduler,
        kube_image=options.kube_image,
        date=None,
        # Kubernetes expands $(NAME) and $$ in arguments, and a callback's JSON holds its run's conf.
        args=[word.replace("$", r"\u0024") for word in workload_to_command_args(workload)],
        pod_override_object=PodGenerator.from_obj(own),
        base_worker_pod=template,
        with_mutation_hook=True,
    )
    give_extra_image(pod, own, side)
    # A pod that the census could not find would be made again and again.
    if pod.metadata.namespace != options.kube_namespace:
        raise ValueError(f"Task pods run in the namespace {options.kube_namespace}, and no other.")
    # One that it took for another task's would never be made.
    if pod.metadata.name != name:
        pod.metadata.name = add_unique_suffix(name=pod.metadata.name or name)
    pod.metadata.annotations = {
        **(pod.metadata.annotations or {}),
        **{part: str(value) for part, value in place.items()},
        **identity,
        pod_facts.LOG_ANNOTATION: workload.log_path,
    }
    marks = {"kubernetes_executor": "True", "airflow-worker": scheduler, pod_facts.OWNER_LABEL: pod_facts.owner()}
    pod.metadata.labels = {**(pod.metadata.labels or {}), **marks}
    return dict(json.loads(json.dumps(client.api_client.sanitize_for_serialization(pod))))


def give_extra_image(pod: Any, executor_config: Json, side: Json) -> None:
    if extra := executor_config.get("extra_image"):
        pod.spec.containers[0].image = release.extra_image(extra, side["image"], side["extra_images"])
