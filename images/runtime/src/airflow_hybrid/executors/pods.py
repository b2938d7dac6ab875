"""The executor for pod tasks. It builds each pod as Airflow's own does, and then holds the pods against the database.

Airflow's own follows a stream of events, from the scheduler's loop. So it stops that loop while Kubernetes is away,
and misses what happened meanwhile.
"""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from airflow.executors.base_executor import BaseExecutor
from airflow.providers.cncf.kubernetes.kube_config import KubeConfig
from airflow.providers.cncf.kubernetes.kubernetes_helper_functions import create_unique_id
from airflow.providers.cncf.kubernetes.pod_generator import PodGenerator, workload_to_command_args

from .. import log_spool, release, settings
from ..settings import Json
from . import pod_facts, tasks
from .courier import Census, Courier


@dataclass
class Launch:
    name: str | None = None
    """None for a task from another scheduler, until its pod is found."""
    log: str | None = None
    since: float = field(default_factory=time.monotonic)
    pending_since: float | None = None
    last_seen: Json | None = None


class KubernetesExecutor(BaseExecutor):
    supports_ad_hoc_ti_run = True
    supports_task_instance_uuid = True

    def start(self) -> None:
        self._options = KubeConfig()
        self._launches: dict[Any, Launch] = {}
        self._courier = Courier(self._options.kube_namespace, self._options.worker_pods_creation_batch_size)
        self._judged = self._courier.census
        self._courier.start()

    def end(self) -> None:
        """Pods run on, and the next scheduler takes them over."""

    terminate = end

    def _process_workloads(self, workloads: Sequence[Any]) -> None:
        for workload in workloads:
            key = tasks.key_of(workload.ti)
            tasks.unqueue(self, key)
            try:
                pod = self._build(workload)
            except Exception as error:  # noqa: BLE001  It comes from the user's pod_override or policy.
                self._fail(key, workload.log_path, f"The pod could not be built: {error.__cause__ or error}")
                continue
            self._courier.to_create[name := pod["metadata"]["name"]] = pod
            self._follow(key, Launch(name, workload.log_path))

    def try_adopt_task_instances(self, tis: Sequence[Any]) -> Sequence[Any]:
        for task in tis:
            self._follow(tasks.key_of(task), Launch())
        return []

    def revoke_task(self, *, ti: Any) -> None:
        tasks.unqueue(self, key := tasks.key_of(ti))
        self._forget(key)

    def _build(self, workload: Any) -> Json:
        task, own = workload.ti, workload.ti.executor_config or {}
        pod = PodGenerator.construct_pod(
            **task.key._asdict(),
            pod_id=create_unique_id(task.dag_id, task.task_id),
            namespace=self._options.kube_namespace,
            scheduler_job_id=str(self.job_id),
            kube_image=self._options.kube_image,
            date=None,
            args=workload_to_command_args(workload),
            pod_override_object=PodGenerator.from_obj(own),
            base_worker_pod=PodGenerator.deserialize_model_file(
                own.get("pod_template_file") or self._options.pod_template_file
            ),
            with_mutation_hook=True,
        )
        if extra := own.get("extra_image"):
            pod.spec.containers[0].image = release.extra_image(extra, settings.load()["image"])
        # A pod that the census could not find would be made again and again.
        if pod.metadata.namespace != self._options.kube_namespace:
            raise ValueError(f"Task pods run in the namespace {self._options.kube_namespace}, and no other.")
        own_task = {name: str(value) for name, value in task.key._asdict().items()}
        pod.metadata.annotations = {
            **(pod.metadata.annotations or {}),
            **own_task,
            pod_facts.LOG_ANNOTATION: workload.log_path,
            pod_facts.ID_ANNOTATION: str(task.id),
        }
        pod.metadata.labels = {**(pod.metadata.labels or {}), "kubernetes_executor": "True"}
        return dict(self._courier.client.api_client.sanitize_for_serialization(pod))

    def _follow(self, key: Any, launch: Launch) -> None:
        self._forget(key)
        self._launches[key] = launch
        self.running.add(key)
        self._courier.wake.set()

    def _forget(self, key: Any) -> None:
        if (launch := self._launches.pop(key, None)) and launch.name:
            self._courier.to_create.pop(launch.name, None)
            self._courier.refused.pop(launch.name, None)
        self.running.discard(key)

    def _fail(self, key: Any, log: str | None, why: str) -> None:
        self._explain(log, why)
        self._forget(key)
        self.fail(key, why)

    def _explain(self, log: str | None, why: str) -> None:
        self.log.warning("%s", why)
        if log:
            log_spool.add_note(log, why)

    def sync(self) -> None:
        if (census := self._courier.census) is self._judged:
            return
        self._judged = census
        owners = {name: tasks.key(pod_facts.task_id(pod), pod_facts.task(pod)) for name, pod in census.pods.items()}
        # Read after the census, so a pod that had ended by then has also reported by now.
        states = tasks.states({*owners.values(), *self._launches})
        fitting = {pod_facts.shape(pod) for pod in census.pods.values() if pod["status"]["phase"] == "Running"}
        for key, launch in list(self._launches.items()):
            if launch.since < census.taken:
                launch.name = launch.name or _newest([name for name in owners if owners[name] == key], census)
                self._judge(key, launch, census, states.get(key), fitting)
        followed = {launch.name for launch in self._launches.values()}
        for name, pod in census.pods.items():
            if name not in followed and states.get(owners[name]) not in tasks.ACTIVE and self._is_litter(pod):
                self._courier.to_delete.add(name)
                self._courier.wake.set()

    def _judge(self, key: Any, launch: Launch, census: Census, state: str | None, fitting: set[str]) -> None:
        pod = census.pods.get(launch.name or "")
        if pod:
            launch.last_seen, launch.log = pod, pod["metadata"]["annotations"].get(pod_facts.LOG_ANNOTATION)
        if refusal := self._courier.refused.get(launch.name or ""):
            self._fail(key, launch.log, f"Kubernetes refused the pod: {refusal}")
        elif (pod and pod_facts.has_ended(pod)) or not (pod or launch.name in census.unborn):
            self._conclude(key, launch, pod, state)
        elif state not in tasks.ACTIVE and (not pod or pod["status"]["phase"] == "Pending"):
            self._forget(key)
        elif pod and pod["status"]["phase"] == "Pending":
            # Where a pod of its shape runs, this one only waits for its turn.
            if not launch.pending_since or (pod_facts.has_no_node(pod) and pod_facts.shape(pod) in fitting):
                launch.pending_since = census.taken
            if census.taken - launch.pending_since > (limit := settings.patience().pod_pending_timeout):
                why = pod_facts.trouble(pod, with_output=False) or "Kubernetes has said nothing about it."
                self._fail(key, launch.log, f"The pod {launch.name} did not start within {limit} s: {why}")

    def _conclude(self, key: Any, launch: Launch, pod: Json | None, state: str | None) -> None:
        trouble = pod_facts.trouble(launch.last_seen, with_output=state == "queued") if launch.last_seen else ""
        deleted = not pod or "deletionTimestamp" in pod["metadata"]
        why = f"The pod {launch.name or 'of this task'} {'was deleted' if deleted else 'ended'}. {trouble}".strip()
        if state == "running" or (state == "queued" and not deleted):
            self._fail(key, launch.log, why)
            return
        self._forget(key)
        if state == "queued":
            tasks.send_again(self, [key])
        elif state == "restarting":
            self.success(key)
        elif (trouble or deleted) and state in {"failed", "up_for_retry", None}:
            self._explain(launch.log, why)

    def _is_litter(self, pod: Json) -> bool:
        """For a pod whose task is over. One that runs learns so from its next heartbeat."""
        if "deletionTimestamp" in pod["metadata"]:
            return False
        if not pod_facts.has_ended(pod):
            return bool(pod["status"]["phase"] == "Pending")
        failed = pod["status"]["phase"] == "Failed"
        return bool(self._options.delete_worker_pods and (self._options.delete_worker_pods_on_failure or not failed))


def _newest(names: list[str], census: Census) -> str | None:
    """A task that deferred or was rescheduled may still have the pod of its last turn."""
    live = [name for name in names if census.pods[name]["status"]["phase"] != "Succeeded"]
    return max(live, key=lambda name: census.pods[name]["metadata"]["creationTimestamp"], default=None)
