"""The executor for pod tasks. It builds each pod as Airflow's own does, and then holds the pods against the database.

Airflow's own follows a stream of events, from the scheduler's loop. So it stops that loop while Kubernetes is away,
and misses what happened meanwhile.
"""

import time
from collections import Counter
from collections.abc import Sequence
from typing import Any
from uuid import UUID

from airflow.executors import workloads
from airflow.executors.base_executor import BaseExecutor
from airflow.providers.cncf.kubernetes.kube_config import KubeConfig

from ..contract import settings
from ..contract.settings import Json
from ..executors import callbacks, containment, tasks
from ..executors.containment import contained, explain
from . import pod_facts
from .api_thread import ApiThread
from .builder import Builder
from .census import Census, Order
from .launch import Launch
from .pool import Pool
from .waits import Wait, Waits

MOST_REJECTIONS = 12
REJECTION_PAUSE = 5
UNSTARTED = {"pending", "queued"}


class KubernetesExecutor(BaseExecutor):
    supports_ad_hoc_ti_run = True
    supports_task_instance_uuid = True
    if kinds := getattr(workloads, "WorkloadType", None):
        supported_workload_types = frozenset({kinds.EXECUTE_TASK, kinds.EXECUTE_CALLBACK})
    else:
        supports_callbacks = True

    def start(self) -> None:
        self._options = KubeConfig()
        self._launches: dict[Any, Launch] = {}
        self._adopted: set[UUID] = set()
        self._rejections: Counter[Any] = Counter()
        self._api = ApiThread(str(self._options.kube_namespace), self._options.worker_pods_creation_batch_size)
        self._builder = Builder(self._options, str(self.job_id), self._api.client)
        self._pool = Pool(self._api, str(self.job_id), self._builder.warm)
        self._judged = self._api.census
        self._api.start()

    def end(self) -> None:
        """Pods that have a task run on, and the next scheduler takes them over."""
        with contained("Dismissing the warm pods"):
            self._pool.close()

    terminate = end

    def _process_workloads(self, items: Sequence[Any]) -> None:
        for workload in items:
            key = tasks.key_of(workload.ti) if isinstance(workload, workloads.ExecuteTask) else workload.callback.key
            with contained(f"Starting {key}"):
                self._launch(key, workload)
                tasks.unqueue(self, key)

    def try_adopt_task_instances(self, tis: Sequence[Any]) -> Sequence[Any]:
        for task in tis:
            self._adopted.add(task.id)
            self._follow(tasks.key_of(task), Launch())
        return []

    def revoke_task(self, *, ti: Any) -> None:
        tasks.unqueue(self, key := tasks.key_of(ti))
        self._forget(key)

    def _launch(self, key: Any, workload: Any) -> None:
        try:
            pod = self._builder.for_workload(workload)
            order = Order(pod)
        except Exception as error:  # noqa: BLE001  It comes from the user's pod_override or policy.
            self._fail(key, workload.log_path, f"The pod could not be built: {error.__cause__ or error}")
            return
        if not (rejections := self._rejections[key]) and (warm := self._pool.take(pod, workload.model_dump_json())):
            self._follow(key, Launch(warm, workload.log_path, is_warm=True))
            return
        if rejections > 1:
            order.due = time.monotonic() + REJECTION_PAUSE * (rejections - 1)
        self._api.to_create[name := pod["metadata"]["name"]] = order
        self._follow(key, Launch(name, workload.log_path))

    def _follow(self, key: Any, launch: Launch) -> None:
        self._forget(key)
        self._launches[key] = launch
        self.running.add(key)
        self._api.wake.set()

    def _forget(self, key: Any) -> None:
        if (launch := self._launches.pop(key, None)) and launch.name:
            self._api.to_create.pop(launch.name, None)
            self._api.refused.pop(launch.name, None)
            self._api.to_hand_over.pop(launch.name, None)
        self.running.discard(key)

    def _fail(self, key: Any, log: str | None, why: str) -> None:
        containment.fail(self, key, log, why)
        self._forget(key)

    def sync(self) -> None:
        if (census := self._api.census) is not self._judged:
            self._judged = census
            with contained("Holding the pods against the database"):
                self._review(census)
        else:
            for launch in self._launches.values():
                is_unsent = launch.name in self._api.to_create or launch.name in self._api.to_hand_over
                if is_unsent and (self._api.outage or launch.since > census.taken):
                    launch.tell(f"Kubernetes cannot be asked: {self._api.outage or 'It has not answered yet.'}")
        with contained("Keeping warm pods"):
            self._pool.tend(cold_starts=any(it.is_queued and not it.is_warm for it in self._launches.values()))

    def _review(self, census: Census) -> None:
        owners = {name: _owner(pod) for name, pod in census.pods.items() if pod_facts.is_ours(pod, self._adopted)}
        keys = {*owners.values(), *self._launches, *self._rejections} - {None}
        of_tasks = {key for key in keys if isinstance(key, tasks.Key)}
        # Read after the census, so a pod that had ended by then has also reported by now.
        states = tasks.states(of_tasks) | callbacks.states(keys - of_tasks)
        self._rejections = Counter({key: n for key, n in self._rejections.items() if states.get(key) in UNSTARTED})
        unfollowed = {key for key in keys - of_tasks - self._launches.keys() if states.get(key) in tasks.ACTIVE}
        self._adopt_callbacks(unfollowed, owners, census)
        waits = Waits(census)
        for key, launch in list(self._launches.items()):
            if launch.since < census.taken:
                with contained(f"Following {key}"):
                    launch.name = launch.name or _newest([name for name in owners if owners[name] == key], census)
                    self._judge(key, launch, census, states.get(key), waits)
        followed = {launch.name for launch in self._launches.values()}
        self._pool.review(census, followed)
        for name in (name for name in owners.keys() - followed if not pod_facts.is_spare(census.pods[name])):
            pod, key = census.pods[name], owners[name]
            over = key is not None and states.get(key) not in tasks.ACTIVE
            # An earlier pod of a task that has another by now, or one that no longer says whose it is.
            spent = pod_facts.has_ended(pod) and (key is None or (key in self._launches and self._launches[key].name))
            if (over or spent) and self._is_litter(pod):
                self._api.to_delete.add(name)
                self._api.wake.set()

    def _adopt_callbacks(self, keys: set[Any], owners: dict[str, Any], census: Census) -> None:
        live = callbacks.live_schedulers() if keys else set()
        for key in keys:
            pods = [census.pods[name] for name in owners if owners[name] == key]
            if pods and not any(pod_facts.label(pod, "airflow-worker") in live for pod in pods):
                self._follow(key, Launch(max(pods, key=_birth)["metadata"]["name"]))

    def _judge(self, key: Any, launch: Launch, census: Census, state: str | None, waits: Waits) -> None:
        name, launch.is_queued = launch.name or "", state == "queued"
        if pod := census.pods.get(name):
            launch.see(pod)
        if refusal := self._api.refused.get(name):
            self._fail(key, launch.log, f"Kubernetes refused the pod: {refusal}")
        elif pod_facts.has_ended(pod) if pod else name not in census.unborn:
            self._conclude(key, launch, pod, state)
        elif not pod or pod_facts.is_waiting(pod):
            if state in tasks.ACTIVE:
                self._wait(key, launch, waits.of(name), census.clock)
            else:
                self._forget(key)

    def _wait(self, key: Any, launch: Launch, wait: Wait, now: float) -> None:
        if wait.for_its_turn or launch.stuck_since is None:
            launch.stuck_since = now
        if now - launch.stuck_since > (limit := settings.patience().pod_pending_timeout):
            self._fail(key, launch.log, f"The pod {launch.name} did not start within {limit} s: {wait.why}")
        else:
            launch.tell(wait.why)

    def _conclude(self, key: Any, launch: Launch, pod: Json | None, state: str | None) -> None:
        seen, is_task = launch.last_seen, isinstance(key, tasks.Key)
        trouble = pod_facts.trouble(seen, with_output=state == "queued" or not is_task) if seen else ""
        deleted = not pod or "deletionTimestamp" in pod["metadata"]
        why = f"The pod {launch.name or 'of this task'} {'was deleted' if deleted else 'ended'}. {trouble}".strip()
        # A callback reports no end, and before Airflow 3.4 no start.
        if not is_task and seen and state in tasks.ACTIVE:
            if pod_facts.has_succeeded(seen):
                callbacks.move(key, state := "success")
            elif launch.has_begun:
                state = "running"
        if state == "queued" and (deleted or launch.is_warm):
            self._send_again(key)
            # The next pod is its own, and shows what is wrong, if anything.
            self._rejections[key] += launch.is_warm
        elif state == "queued" and pod and pod_facts.was_ended_by_its_node(pod):
            self._replace(key, launch, why)
        elif state in {"queued", "running"}:
            self._fail(key, launch.log, why)
        elif state == "restarting":
            self.success(key)
        elif (trouble or deleted) and state in {"failed", "up_for_retry", None}:
            explain(launch.log, why)
        self._forget(key)

    def _replace(self, key: Any, launch: Launch, why: str) -> None:
        if self._rejections[key] + 1 >= MOST_REJECTIONS:
            self._fail(key, launch.log, f"{MOST_REJECTIONS} pods were ended before they began their work. {why}")
            return
        self._send_again(key)
        self._rejections[key] += 1
        explain(launch.log, f"Another pod takes over, since the work had not begun. {why}")

    def _send_again(self, key: Any) -> None:
        if isinstance(key, tasks.Key):
            tasks.send_again(self, [key])
        else:
            callbacks.move(key, "pending")

    def _is_litter(self, pod: Json) -> bool:
        """For a pod that is no longer needed. One that runs learns so from its next heartbeat."""
        if "deletionTimestamp" in pod["metadata"]:
            return False
        if not pod_facts.has_ended(pod):
            return pod_facts.is_waiting(pod)
        wanted = self._options.delete_worker_pods_on_failure or pod_facts.has_succeeded(pod)
        return bool(self._options.delete_worker_pods and wanted) or pod_facts.is_kept_by_a_sidecar(pod)


def _owner(pod: Json) -> Any:
    """The key of its task or callback, or None."""
    if callback := pod_facts.callback_id(pod):
        return callbacks.key(callback)
    return tasks.key(pod_facts.task_id(pod), pod_facts.task(pod))


def _birth(pod: Json) -> str:
    return str(pod["metadata"]["creationTimestamp"])


def _newest(names: list[str], census: Census) -> str | None:
    """A task that deferred or was rescheduled may still have the pod of its last turn."""
    live = [name for name in names if not pod_facts.has_succeeded(census.pods[name])]
    # Times are in whole seconds, and a rejected pod may be replaced within one.
    return max(live, key=lambda it: (not pod_facts.has_ended(census.pods[it]), _birth(census.pods[it])), default=None)
