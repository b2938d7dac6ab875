"""The Celery boot steps that make a worker follow the roster."""

import atexit
import json
import logging
import os
import threading
import time
from contextlib import suppress
from typing import Any

from celery import bootsteps, signals
from celery.worker import state

from ..contract import roster, settings
from ..contract.reporting import LONGEST_ERROR
from ..contract.roster import Mode
from ..failover import gateways
from ..logs import spool
from ..process import health
from ..process.gateway_client import UNAVAILABLE, Roster
from . import journal, reconnect, reporter
from .queues import patient

INTERVAL = 2
LONGEST_IDLE_STOP = 10
log = logging.getLogger(__name__)


class Follower:
    def __init__(self) -> None:
        self._worker = settings.load()["worker"]
        # Without a roster, a worker serves until Kubernetes tells it to stop.
        self._roster = Roster("log-writer") if self._worker.get("roster", True) else None
        self._mode = Mode.STANDBY if self._roster else Mode.SERVING
        self._problem = ""
        self._lock = threading.Lock()
        self.connected = False

    def follow(self, consumer: Any, *, may_consume: bool = True) -> None:
        with self._lock:
            # Judged before the roster is read again, so a message on its way at the last cancel has arrived.
            if self._mode is Mode.RETIRING and not state.reserved_requests and self._leave():
                return
            self._read_roster()
            for queue in self._worker["queues"]:
                consuming = consumer.task_consumer.consuming_from(queue)
                if self._mode is Mode.SERVING and may_consume and not consuming:
                    # Selected too, or a new connection would leave out a queue that was once cancelled.
                    consumer.app.amqp.queues.select_add(patient(consumer.app.amqp.queues[queue]))
                    consumer.add_task_queue(queue)
                elif self._mode is not Mode.SERVING and any(q.name == queue for q in consumer.task_consumer.queues):
                    consumer.cancel_task_queue(queue)
            self._report(self._problem)

    def follow_while_cut_off(self) -> None:
        """A worker that the broker refuses, say after a change of password, must still be able to leave."""
        while True:
            time.sleep(INTERVAL)
            with self._lock:
                if not self.connected:
                    self._read_roster()
                    self._report("it cannot connect to the broker")
                    if self._mode is Mode.RETIRING:
                        self._leave()

    def _leave(self) -> bool:
        """Ask for a warm shutdown, which lets running tasks end."""
        if exits := bool(self._worker.get("exits", True)):
            state.should_stop = roster.RETIRED_EXIT_CODE
            # Celery's worker_main, which Airflow calls, drops that code.
            atexit.register(os._exit, roster.RETIRED_EXIT_CODE)
        return exits

    def _read_roster(self) -> None:
        """When the roster cannot be read, the worker goes on as it was."""
        if not self._roster:
            return
        try:
            mode = roster.mode(self._roster.read(), self._worker["name"], self._worker["generation"])
        except (*UNAVAILABLE, ValueError) as error:
            if not self._problem:
                log.warning("The roster cannot be read, so this worker stays %s: %s", self._mode, error)
            self._problem = f"it cannot read the roster at {', '.join(gateways.urls())}: {error}"
            return
        if mode is not self._mode:
            log.info("By the roster, this worker is now %s", mode)
        self._mode, self._problem = mode, ""

    def _report(self, problem: str) -> None:
        health.report(problem, mode=self._mode, busy=len(state.reserved_requests))


class WithoutBroker(bootsteps.StartStopStep):
    """Starts after the pool has forked. Its thread only sleeps while the broker is connected."""

    requires = ("celery.worker.components:Pool",)

    def start(self, worker: Any) -> None:
        threading.Thread(target=worker.app.follower.follow_while_cut_off, daemon=True).start()


class WithBroker(bootsteps.StartStopStep):
    """Runs in the consumer's own loop, where queues may be changed, and anew after each lost connection."""

    requires = (reconnect.Remember,)
    _timer: Any = None

    def start(self, consumer: Any) -> None:
        follower = consumer.app.follower
        follower.connected = True
        # RabbitMQ delivers at once, and a message that comes before the loop runs would end the worker.
        follower.follow(consumer, may_consume=False)
        consumer.timer.call_after(0, follower.follow, (consumer,))
        self._timer = consumer.timer.call_repeatedly(INTERVAL, follower.follow, (consumer,))

    def stop(self, consumer: Any) -> None:
        consumer.app.follower.connected = False
        if self._timer:
            self._timer.cancel()

    shutdown = stop


def _stop_when_idle(exitcode: int, **_: object) -> None:
    """With the broker's host gone, Celery waits for minutes to say goodbye to it."""

    def stop() -> None:
        idle = 0
        while idle < LONGEST_IDLE_STOP:
            time.sleep(1)
            idle = 0 if state.active_requests else idle + 1
        _send_last_logs()
        os._exit(exitcode)

    threading.Thread(target=stop, daemon=True).start()


def _send_last_logs() -> None:
    with suppress(*UNAVAILABLE, ValueError):
        reporter.Reporter().round()
    if "KUBERNETES_SERVICE_HOST" in os.environ:
        spool.drain()


def _begin_entry(task_id: str, args: list[str], **_: object) -> None:
    from airflow.sdk.api.client import get_hostname

    workload = json.loads(args[0])
    callback = workload.get("callback", {}).get("id")
    journal.begin(id=task_id, hostname=get_hostname(), log=workload.get("log_path"), callback=callback)


def _end_entry(state: str, retval: object, **_: object) -> None:
    # Airflow has Celery ignore a second delivery.
    error = f"The worker could not run it: {retval!r}" if state == "FAILURE" else ""
    journal.add(error=error[:LONGEST_ERROR].replace("\0", "").encode(errors="replace").decode())
    journal.end(needs_report=state != "IGNORED")


def install(app: Any) -> None:
    app.follower = Follower()
    app.steps["worker"].add(WithoutBroker)
    app.steps["consumer"].add(WithBroker)
    app.steps["consumer"].add(reconnect.Remember)
    signals.task_prerun.connect(_begin_entry)
    signals.task_postrun.connect(_end_entry)
    signals.worker_shutting_down.connect(_stop_when_idle)
    atexit.register(_send_last_logs)
