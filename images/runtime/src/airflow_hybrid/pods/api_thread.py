"""The thread that does all the talking to Kubernetes, so that the scheduler's loop never waits for it."""

import json
import logging
import math
import threading
import time
from contextlib import suppress
from http import HTTPStatus
from typing import Any, NamedTuple

from airflow.providers.cncf.kubernetes.kube_client import get_kube_client
from kubernetes.client import ApiException

from ..contract import settings
from ..contract.proof import PROOF
from ..contract.settings import Json
from ..db import database
from . import admission, pod_facts
from .admission import Verdict
from .census import Census, Order
from .handover import Desk

BUSY_INTERVAL, SPARE_INTERVAL, IDLE_INTERVAL, EVENTS_INTERVAL = 1, 5, 60, 4
LONGEST_CREATING, LONGEST_PAUSE = 5, 10
TIMEOUT = (5, 30)
log = logging.getLogger(__name__)


class Handover(NamedTuple):
    metadata: Json
    """That of the pod which the task would have had."""
    key: str
    workload: str


class ApiThread(threading.Thread):
    """Every request may be repeated, since a pod has its name before the first try."""

    def __init__(self, namespace: str, batch: int) -> None:
        super().__init__(daemon=True)
        self._namespace, self._batch = namespace, batch
        self.client: Any = get_kube_client()
        self.to_create: dict[str, Order] = {}
        self.to_delete: set[str] = set()
        self.to_hand_over: dict[str, Handover] = {}
        self.to_dismiss: dict[str, str | None] = {}
        """Warm pods, each with the version in which it had no task."""
        self._desk, self._sweep_due = Desk(), 0.0
        self.refused: dict[str, str] = {}
        self.census = Census(0)
        self.outage: str | None = None
        self.wake = threading.Event()
        self._full_at: dict[str, float] = {}
        self._waiting: set[str] = set()
        self._events_due, self._events_failed = 0.0, False

    def run(self) -> None:
        while True:
            self.wake.clear()
            began = time.monotonic()
            self.round()
            if self.outage is not None:
                time.sleep(BUSY_INTERVAL)
                continue
            busy = self.to_create or self.to_hand_over or not all(map(pod_facts.is_spare, self.census.pods.values()))
            idle = SPARE_INTERVAL if self.census.pods else IDLE_INTERVAL
            # A list of thousands of pods takes a while, and is then asked for less often.
            self.wake.wait(max(BUSY_INTERVAL, min(2 * (time.monotonic() - began), 10)) if busy else idle)

    def await_deletions(self, seconds: float) -> None:
        """A round ends with a census."""
        asked, deadline = time.monotonic(), time.monotonic() + seconds
        if self.to_delete and self.is_alive():
            while (self.to_delete or self.census.taken < asked) and time.monotonic() < deadline:
                time.sleep(0.05)

    def round(self) -> None:
        try:
            self._hand_over()
            self._delete()
            self._create()
            self._count()
            self._sweep()
        except Exception as error:  # noqa: BLE001  Whatever it is, the next round may get through.
            if self.outage is None:
                log.warning("Pod tasks wait, because Kubernetes gave: %s", error)
            self.outage = admission.message(error)
            # It was not these pods, so they are tried again as soon as it is over.
            for order in self.to_create.copy().values():
                order.pause = 0
        else:
            self.outage = None

    def _hand_over(self) -> None:
        """The pod says whose it is before it can begin, so that no scheduler dismisses it then."""
        for name, (metadata, key, workload) in self.to_hand_over.copy().items():
            marks = {
                "labels": metadata["labels"] | {pod_facts.SPARE_LABEL: None},
                "annotations": metadata["annotations"],
            }
            try:
                answer = self.client.patch_namespaced_pod(
                    name, self._namespace, {"metadata": marks}, _preload_content=False, _request_timeout=TIMEOUT
                )
                if answer.status != HTTPStatus.OK:
                    raise ApiException(answer.status, answer.data.decode(errors="replace"))
                if "deletionTimestamp" not in json.loads(answer.data)["metadata"]:
                    self._desk.put(key, workload)
            except ApiException as error:
                # Its task gets a pod of its own once this one is gone.
                log.warning("The warm pod %s cannot be given its task: %s", name, admission.message(error))
                self.to_delete.add(name)
            except database.Error as error:
                log.warning("The task of the warm pod %s waits for the database: %s", name, error)
                continue
            self.to_hand_over.pop(name, None)

    def _sweep(self) -> None:
        if settings.load().get("warm_pods") and time.monotonic() > self._sweep_due:
            self._sweep_due = time.monotonic() + IDLE_INTERVAL
            with suppress(database.Error):
                self._desk.sweep(self.census.pods)

    def _delete(self) -> None:
        for name in {*self.to_delete, *self.to_dismiss}:
            self._hand_over()
            # One pod that cannot be deleted holds up no other. The next census brings it up again.
            self.to_delete.discard(name)
            unchanged = {"preconditions": {"resourceVersion": it}} if (it := self.to_dismiss.pop(name, None)) else None
            try:
                self.client.delete_namespaced_pod(name, self._namespace, body=unchanged, _request_timeout=TIMEOUT)
            except ApiException as error:
                if error.status not in {HTTPStatus.NOT_FOUND, HTTPStatus.CONFLICT}:
                    log.warning("The pod %s cannot be deleted: %s", name, error.reason)

    def _create(self) -> None:
        """Pods of one shape keep their order. One of them asks for all whether their quota has room again."""
        began, orders, left = time.monotonic(), self.to_create.copy(), self._batch
        self._full_at = {it.shape: self._full_at.get(it.shape, 0) for it in orders.values()}
        full: dict[str, str] = {}
        room = (most := settings.load().get("most_pods", math.inf)) - self.census.taken_places
        for name, order in sorted(orders.items(), key=lambda it: max(it[1].due, self._full_at[it[1].shape])):
            # The quota has one place more, so that a release can be proved while tasks fill the rest.
            if room < 1 and pod_facts.annotation(order.pod, "dag_id") != PROOF:
                order.why, order.quota_is_full = f"All {most} places for task pods are taken.", True
            elif order.shape in full and not order.pause:
                order.why, order.quota_is_full = full[order.shape], True
            elif left and order.due <= began and time.monotonic() < began + LONGEST_CREATING:
                left -= 1
                if (verdict := self._try(name, order)) is Verdict.FULL:
                    full[order.shape], self._full_at[order.shape] = order.why, time.monotonic()
                room -= verdict is Verdict.EXISTS

    def _try(self, name: str, order: Order) -> Verdict:
        verdict = Verdict.EXISTS
        try:
            self.client.create_namespaced_pod(self._namespace, order.pod, _request_timeout=TIMEOUT)
        except Exception as error:  # noqa: BLE001  A webhook may make this one request time out, and no other.
            verdict, order.why = admission.verdict(error), admission.message(error)
        order.quota_is_full = verdict is Verdict.FULL
        if verdict is Verdict.FULL:
            order.due = order.pause = 0
        elif verdict is Verdict.HELD:
            order.pause = min(order.pause + 1, LONGEST_PAUSE)
            order.due = time.monotonic() + order.pause
        else:
            if verdict is Verdict.REFUSED:
                self.refused[name] = order.why
            self.to_create.pop(name, None)
        return verdict

    def _count(self) -> None:
        # In this order, any pod that was asked for before `taken` is unborn, refused, listed or gone.
        taken, unborn, last = time.monotonic(), self.to_create.copy(), self.census
        listed = self._list(self.client.list_namespaced_pod, label_selector=pod_facts.SELECTOR)
        pods = {pod["metadata"]["name"]: pod for pod in listed}
        # Only the answer to these was lost.
        for name in unborn.keys() & pods.keys():
            self.to_create.pop(name, None)
        clock = last.clock + (taken - last.taken if self.outage is None else 0)
        self.census = Census(taken, clock, pods, unborn, self._events(listed))

    def _events(self, pods: list[Json]) -> dict[str, dict[str, str]]:
        """Asked for only while a pod has waited since the last time."""
        if time.monotonic() < self._events_due:
            return self.census.events
        self._events_due, before = time.monotonic() + EVENTS_INTERVAL, self._waiting
        self._waiting = {it["metadata"]["uid"] for it in pods if pod_facts.is_ours(it) and pod_facts.is_waiting(it)}
        found: dict[str, dict[str, str]] = {}
        try:
            for kind in ("reason=Pulling", "type=Warning") if before & self._waiting else ():
                for it in self._list(
                    self.client.list_namespaced_event, field_selector=f"involvedObject.kind=Pod,{kind}"
                ):
                    # The pod's own status has this one, and only while it is true.
                    if it.get("reason") != "FailedScheduling":
                        found.setdefault(it["involvedObject"].get("uid"), {})[it.get("reason", "")] = it.get(
                            "message", ""
                        )
        except Exception as error:  # noqa: BLE001  They only explain.
            if not self._events_failed:
                log.warning("The logs of waiting pods lack their events: %s", admission.message(error))
            self._events_failed = True
        return found

    def _list(self, ask: Any, **selector: str) -> list[Json]:
        answer = ask(self._namespace, **selector, _preload_content=False, _request_timeout=TIMEOUT)
        if answer.status != HTTPStatus.OK:
            raise ApiException(answer.status, answer.data.decode(errors="replace"))
        return list(json.loads(answer.data)["items"])
