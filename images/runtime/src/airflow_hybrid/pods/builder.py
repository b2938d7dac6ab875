"""A workload's pod, built as Airflow's own executor builds it, with the marks by which ours knows it again."""

import json
from dataclasses import dataclass, field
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

RUNNER = ["python", "-m", "airflow.sdk.execution_time.execute_workload"]
# The labels and annotations that say whose pod it is.
IDENTITY = {
    *("dag_id", "task_id", "run_id", "try_number", "map_index"),
    *(pod_facts.ID_ANNOTATION, pod_facts.LOG_ANNOTATION, pod_facts.SPARE_LABEL, pod_facts.WARM_ANNOTATION),
}


def without_identity(marks: Json) -> Json:
    return {name: value for name, value in marks.items() if name not in IDENTITY}


@dataclass(frozen=True)
class Builder:
    options: Any
    scheduler: str
    client: Any
    serving: Serving = field(default_factory=Serving)

    def for_workload(self, workload: Any) -> Json:
        if isinstance(workload, ExecuteTask):
            place, own = workload.ti.key._asdict(), workload.ti.executor_config or {}
            identity = {pod_facts.ID_ANNOTATION: str(workload.ti.id)}
        elif __version__.startswith("3.2."):
            raise ValueError("A callback runs in a pod only since Airflow 3.3. Name another executor for it.")
        else:
            place = {"dag_id": workload.callback.data["dag_id"], "task_id": "deadline-callback", "try_number": 1}
            own, identity = {}, {pod_facts.CALLBACK_ANNOTATION: workload.callback.id}
        # Kubernetes expands $(NAME) and $$ in arguments, and a callback's JSON holds its run's conf.
        pod = self._pod(place, own, [word.replace("$", r"\u0024") for word in workload_to_command_args(workload)])
        identity |= {part: str(value) for part, value in place.items()} | {pod_facts.LOG_ANNOTATION: workload.log_path}
        pod["metadata"]["annotations"] |= identity
        return pod

    def warm(self, secret: str) -> Json | None:
        """None while pods are made from an earlier release, which may know no warm ones."""
        if self.serving.is_earlier():
            return None
        # After a rollback, an earlier scheduler expects every pod to name a task in its annotations.
        pod = self._pod({"dag_id": "warm", "task_id": "pod", "run_id": "none", "try_number": 1}, {}, RUNNER)
        metadata = pod["metadata"]
        pod["spec"]["containers"][0]["args"] = [*RUNNER, "--warm", f"{metadata['name']}.{secret}"]
        metadata["labels"] = without_identity(metadata["labels"]) | {pod_facts.SPARE_LABEL: "true"}
        metadata["annotations"][pod_facts.WARM_ANNOTATION] = "true"
        return pod

    def _pod(self, place: Json, own: Json, args: list[str]) -> Json:
        side = self.serving.release_for(place["dag_id"])
        if file := own.get("pod_template_file"):
            template = PodGenerator.deserialize_model_file(file)
        else:
            template = PodGenerator.deserialize_model_dict(pod_template(side))
        pod = PodGenerator.construct_pod(
            **place,
            pod_id=(name := create_unique_id(place["dag_id"], place["task_id"])),
            namespace=self.options.kube_namespace,
            scheduler_job_id=self.scheduler,
            kube_image=self.options.kube_image,
            date=None,
            args=args,
            pod_override_object=PodGenerator.from_obj(own),
            base_worker_pod=template,
            with_mutation_hook=True,
        )
        give_extra_image(pod, own, side)
        # A pod that the census could not find would be made again and again.
        if pod.metadata.namespace != self.options.kube_namespace:
            raise ValueError(f"Task pods run in the namespace {self.options.kube_namespace}, and no other.")
        # One that it took for another task's would never be made.
        if pod.metadata.name != name:
            pod.metadata.name = add_unique_suffix(name=pod.metadata.name or name)
        marks = {
            "kubernetes_executor": "True",
            "airflow-worker": self.scheduler,
            pod_facts.OWNER_LABEL: pod_facts.owner(),
        }
        pod.metadata.labels = {**(pod.metadata.labels or {}), **marks}
        pod.metadata.annotations = pod.metadata.annotations or {}
        return dict(json.loads(json.dumps(self.client.api_client.sanitize_for_serialization(pod))))


def give_extra_image(pod: Any, executor_config: Json, side: Json) -> None:
    if extra := executor_config.get("extra_image"):
        pod.spec.containers[0].image = release.extra_image(extra, side["image"], side["extra_images"])
