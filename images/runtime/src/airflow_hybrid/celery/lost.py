"""Finds the queued tasks that no worker will start: never sent, or gone down with a broker or a worker."""

import logging
import re
import time
from typing import Any

from kombu.exceptions import OperationalError

from ..executors import tasks
from .queues import patient

# Seconds between looks. A task counts as lost when it is missed twice in a row.
LOOK_EVERY = 1
TASKS_A_SECOND = 250
# A worker that has taken a task may be waiting for the API server.
LEFT_TO_ITS_WORKER = 30
DELIVERY = re.compile(rb'"correlation_id": "([^"]+)"')
log = logging.getLogger(__name__)


class Lost:
    def __init__(self, app: Any) -> None:
        self._app, self._look_after = app, 0.0
        self._broker: Any = None
        self._queued: set[Any] = set()
        self._missed_since: dict[Any, float] = {}

    def among(self, queued: dict[Any, str]) -> set[Any]:
        """`queued` has Celery's id of each task that has not started."""
        if (now := time.monotonic()) < self._look_after:
            return set()
        self._look_after = now + max(LOOK_EVERY, len(queued) / TASKS_A_SECOND)
        # Most tasks start between two looks.
        waiting, self._queued = {key: queued[key] for key in self._queued & queued.keys()}, set(queued)
        patience = self._missed(waiting) if waiting else {}
        since = {key: self._missed_since.get(key, now) for key in patience}
        lost = {key for key, seconds in patience.items() if now - since[key] > seconds}
        self._missed_since = {key: time for key, time in since.items() if key not in lost}
        return lost

    def _missed(self, waiting: dict[Any, str]) -> dict[Any, int]:
        """Those that are in no queue, each with the seconds that it is given to start all the same."""
        queues = tasks.queues(waiting)
        broker = self._broker = self._broker or self._app.connection_for_write(transport_options={"socket_timeout": 2})
        try:
            channel = broker.ensure_connection(max_retries=0).default_channel
            if broker.transport.driver_type == "redis":
                return _missed_in_redis(channel, queues, waiting)
            # RabbitMQ does not show what a queue holds.
            empty = {name for name in set(queues.values()) if not self._length(name, channel)}
        except (OperationalError, *broker.connection_errors, *broker.channel_errors) as error:
            log.warning("The broker cannot be asked for its queues: %r", error)
            broker.collect()
            self._broker, self._look_after = None, time.monotonic() + 3 * LOOK_EVERY
            return {}
        return {key: LEFT_TO_ITS_WORKER for key, queue in queues.items() if queue in empty}

    def _length(self, queue: str, channel: Any) -> int:
        return int(patient(self._app.amqp.queues[queue])(channel).queue_declare().message_count)


def _missed_in_redis(channel: Any, queues: dict[Any, str], deliveries: dict[Any, str]) -> dict[Any, int]:
    def ids(messages: list[bytes]) -> set[str]:
        return {found.decode() for message in messages for found in DELIVERY.findall(message)}

    prefix = channel.global_keyprefix
    with channel.conn_or_acquire() as client:
        listed = ids([it for name in set(queues.values()) for it in client.lrange(prefix + name, 0, -1)])
        missed = [key for key in queues if deliveries[key] not in listed]
        taken = ids(client.hvals(prefix + channel.unacked_key)) if missed else set()
    return {key: LEFT_TO_ITS_WORKER if deliveries[key] in taken else 0 for key in missed}
