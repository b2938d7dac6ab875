"""The warm pods of one scheduler: pods of the default shape that have started, and each wait for one task."""

import json
import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from airflow.models.dagrun import DagRun
from airflow.models.taskinstance import TaskInstance
from airflow.utils.session import create_session
from sqlalchemy import select

from ..contract import settings
from ..contract.proof import PROOF
from ..contract.reporting import WARM_LIFE
from ..contract.settings import KUBERNETES, Json
from ..executors import callbacks
from ..executors.containment import contained
from . import builder, pod_facts
from .api_thread import ApiThread, Handover
from .census import Census, Order

LINGER = 300
LOOK_EVERY = 2
PAUSE_AFTER_FAILURE = 60
LONGEST_CLOSING = 2


@dataclass
class Spare:
    key: str
    likeness: str
    ordered: float


def likeness(pod: Json) -> str:
    """All that a pod is but its task. Nothing for one that would be another pod if it had started earlier."""
    first, *others = pod["spec"]["containers"]
    # A pod_override or a policy may have put a command of its own before Airflow's.
    is_usual = first.get("args", [])[:-2] == builder.RUNNER
    spec = pod["spec"] | {"containers": [first | {"args": None}, *others]}
    marks = [builder.without_identity(pod["metadata"][kind]) for kind in ("labels", "annotations")]
    text = json.dumps([spec, marks], sort_keys=True)
    prepares = any(it.get("restartPolicy") != "Always" for it in spec.get("initContainers", []))
    reads_marks = any(f'"fieldPath": "metadata.{kind}' in text for kind in ("labels", "annotations"))
    return text if is_usual and not (prepares or reads_marks or "activeDeadlineSeconds" in spec) else ""


class Pool:
    def __init__(self, api: ApiThread, scheduler: str, build: Callable[[str], Json | None]) -> None:
        """`build` takes a secret, and makes a pod that waits with it."""
        self._api, self._scheduler, self._build = api, scheduler, build
        self._size: int = settings.load().get("warm_pods", 0)
        self._spares: dict[str, Spare] = {}
        self._likeness = ""
        self._wanted_until = self._look_after = self._paused_until = 0.0

    def take(self, pod: Json, workload: str) -> str | None:
        """The name of a warm pod that gets the task in place of this one."""
        if not self._size or not (wanted := likeness(pod)):
            return None
        if not self._likeness and time.monotonic() > self._paused_until:
            self._next()
        if wanted == self._likeness:
            self._wanted_until = time.monotonic() + LINGER
        for name, spare in self._spares.items():
            if spare.likeness == wanted and name not in self._api.to_create and self._is_fresh(spare):
                self._api.to_hand_over[name] = Handover(pod["metadata"], self._spares.pop(name).key, workload)
                return name
        return None

    def review(self, census: Census, followed: set[str | None]) -> None:
        """Lets go of those that have failed, and of another scheduler's that it has left."""
        for name, spare in list(self._spares.items()):
            pod = census.pods.get(name)
            is_refused = name in self._api.refused or (name in census.unborn and census.unborn[name].why)
            is_gone = not pod and name not in census.unborn and spare.ordered < census.taken
            if is_refused or (pod and pod_facts.has_ended(pod)):
                self._paused_until = time.monotonic() + PAUSE_AFTER_FAILURE
                self._drop(name)
            elif is_gone or (pod and "deletionTimestamp" in pod["metadata"]):
                self._drop(name)
        idle = {name: pod for name, pod in census.pods.items() if pod_facts.is_spare(pod) and name not in followed}
        if others := {name: pod for name, pod in idle.items() if name not in self._spares}:
            keepers = set() if census.is_crowded else callbacks.live_schedulers() - {self._scheduler}
            for name, pod in others.items():
                if pod_facts.label(pod, "airflow-worker") not in keepers and "deletionTimestamp" not in pod["metadata"]:
                    self._api.to_dismiss[name] = pod["metadata"].get("resourceVersion")
                    self._api.wake.set()

    def tend(self, *, cold_starts: bool) -> None:
        """New ones wait until the `cold_starts` of real tasks are over."""
        now, census = time.monotonic(), self._api.census
        if self._size and now > self._look_after:
            self._look_after = now + LOOK_EVERY
            if self._wanted_until < now + LINGER / 10 and _pod_tasks_are_near():
                self._wanted_until = now + LINGER / 5
            self._likeness = ""
            if self._spares:
                self._next()
        if census.is_crowded:
            self._paused_until = max(self._paused_until, now + PAUSE_AFTER_FAILURE / 4)
        is_wanted = self._paused_until <= now < self._wanted_until
        for name, spare in list(self._spares.items()):
            if census.is_crowded or now > self._wanted_until or not self._is_fresh(spare):
                self._drop(name)
        room = settings.load().get("most_pods", float("inf")) - census.taken_places - len(self._api.to_create)
        for _ in range(min(self._size - len(self._spares), room) if is_wanted and not cold_starts else 0):
            if not (made := self._next()):
                break
            pod, secret = made
            name = pod["metadata"]["name"]
            self._spares[name] = Spare(f"{name}.{secret}", self._likeness, time.monotonic())
            self._api.to_create[name] = Order(pod)
            self._api.wake.set()

    def close(self) -> None:
        """Should Kubernetes not answer at once, they are left to the next scheduler, or end by themselves."""
        for name in list(self._spares):
            self._api.to_delete.add(name)
            self._drop(name)
        self._api.await_deletions(LONGEST_CLOSING)

    def _is_fresh(self, spare: Spare) -> bool:
        return spare.likeness == self._likeness and time.monotonic() < spare.ordered + WARM_LIFE

    def _next(self) -> tuple[Json, str] | None:
        """A warm pod as it would be now, with its secret. A release or a policy may have changed that."""
        self._likeness = ""
        with contained("Making a warm pod"):
            pod = self._build(secret := secrets.token_hex(20))
            self._likeness = likeness(pod) if pod else ""
            if pod and self._likeness:
                return pod, secret
        self._paused_until = time.monotonic() + PAUSE_AFTER_FAILURE / 4
        return None

    def _drop(self, name: str) -> None:
        """The next review finds its pod unowned."""
        del self._spares[name]
        self._api.to_create.pop(name, None)
        self._api.refused.pop(name, None)
        self._api.wake.set()


def _pod_tasks_are_near() -> bool:
    """Whether a run that began lately has some that wait for other tasks."""
    is_recent = DagRun.state == "running", DagRun.start_date > datetime.now(UTC) - timedelta(seconds=LINGER)
    is_coming = TaskInstance.executor == KUBERNETES, TaskInstance.state.is_(None), TaskInstance.dag_id != PROOF
    with create_session() as session:
        query = select(TaskInstance.id).join(TaskInstance.dag_run).where(*is_recent, *is_coming)
        return session.scalar(query.limit(1)) is not None
