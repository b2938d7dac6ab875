"""The thread that does all the talking to Kubernetes, so that the scheduler's loop never waits for it."""

import json
import logging
import re
import threading
import time
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Any

from airflow.providers.cncf.kubernetes.kube_client import get_kube_client
from kubernetes.client import ApiException

from ..settings import Json

BUSY_INTERVAL, IDLE_INTERVAL = 1, 60
TIMEOUT = (5, 30)
PASSING = {HTTPStatus.UNAUTHORIZED, HTTPStatus.CONFLICT, HTTPStatus.GONE, HTTPStatus.TOO_MANY_REQUESTS}
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Census:
    taken: float
    pods: dict[str, Json] = field(default_factory=dict)
    unborn: frozenset[str] = frozenset()


class Courier(threading.Thread):
    """Every request may be repeated, since a pod has its name before the first try."""

    def __init__(self, namespace: str, batch: int) -> None:
        super().__init__(daemon=True)
        self._namespace, self._batch = namespace, batch
        self.client: Any = get_kube_client()
        self.to_create: dict[str, Json] = {}
        self.to_delete: set[str] = set()
        self.refused: dict[str, str] = {}
        self.census = Census(0)
        self.wake = threading.Event()

    def run(self) -> None:
        failing = False
        while True:
            self.wake.clear()
            began = time.monotonic()
            try:
                self.round()
            except Exception as error:  # noqa: BLE001  Whatever it is, the next round may get through.
                if not failing:
                    log.warning("Pod tasks wait, because Kubernetes gave: %s", error)
                failing = True
                time.sleep(BUSY_INTERVAL)
                continue
            failing = False
            busy = self.to_create or self.census.pods
            # A list of thousands of pods takes a while, and is then asked for less often.
            self.wake.wait(max(BUSY_INTERVAL, min(2 * (time.monotonic() - began), 10)) if busy else IDLE_INTERVAL)

    def round(self) -> None:
        self._delete()
        self._create()
        self._count()

    def _delete(self) -> None:
        for name in list(self.to_delete):
            try:
                self.client.delete_namespaced_pod(name, self._namespace, _request_timeout=TIMEOUT)
            except ApiException as error:
                # One pod that may not be deleted holds up no other. The next census brings it up again.
                if error.status != HTTPStatus.NOT_FOUND:
                    log.warning("The pod %s cannot be deleted: %s", name, error.reason)
            self.to_delete.discard(name)

    def _create(self) -> None:
        for name, pod in list(self.to_create.items())[: self._batch]:
            try:
                self.client.create_namespaced_pod(pod["metadata"]["namespace"], pod, _request_timeout=TIMEOUT)
            except ApiException as error:
                said = _message(error)
                if "exceeded quota" in said and "requested: pods=1, used" in said:
                    return
                if "already exists" not in said:
                    if (
                        re.search("exceeded quota|status unknown for quota", said)
                        or error.status in PASSING
                        or not 400 <= error.status < 500
                    ):
                        log.debug("The pod %s waits: %s", name, said)
                        continue
                    self.refused[name] = said
            except ValueError as error:
                self.refused[name] = str(error)
            self.to_create.pop(name, None)

    def _count(self) -> None:
        # In this order, any pod that was asked for before `taken` is unborn, refused, listed or gone.
        taken, unborn = time.monotonic(), frozenset(self.to_create)
        answer = self.client.list_namespaced_pod(
            self._namespace, label_selector="kubernetes_executor=True", _preload_content=False, _request_timeout=TIMEOUT
        )
        if answer.status != HTTPStatus.OK:
            raise ApiException(answer.status, answer.data.decode(errors="replace"))
        self.census = Census(taken, {pod["metadata"]["name"]: pod for pod in json.loads(answer.data)["items"]}, unborn)


def _message(error: Any) -> str:
    try:
        return str(json.loads(error.body)["message"])
    except (TypeError, ValueError, KeyError):
        return str(error.reason)
