"""Celery's configuration for the scheduler and the workers. This is `celery_config_options`."""

import socket
from typing import Any

from airflow.providers.celery.executors.default_celery import DEFAULT_CELERY_CONFIG
from celery import signals

from ..contract import settings
from . import worker
from .queues import patient

# Without these, a worker whose broker has vanished waits on the dead connection for hours.
KEEPALIVE = {socket.TCP_KEEPIDLE: 10, socket.TCP_KEEPINTVL: 5, socket.TCP_KEEPCNT: 3, socket.TCP_USER_TIMEOUT: 30_000}

CONFIG = dict(DEFAULT_CELERY_CONFIG)
if CONFIG["broker_url"].startswith("amqp"):
    _transport: dict[str, object] = {"confirm_publish": True}
    # RabbitMQ 4.3 refuses queues that are neither durable nor exclusive.
    CONFIG |= {"control_queue_exclusive": True, "event_queue_exclusive": True}
    if tls := CONFIG.get("broker_use_ssl"):
        # Otherwise any certificate of that CA would do.
        tls["server_hostname"] = settings.load()["celery"]["broker"]["host"]
else:
    _transport = {"socket_connect_timeout": 10, "socket_keepalive": True, "socket_keepalive_options": KEEPALIVE}
CONFIG["broker_transport_options"] = _transport | CONFIG["broker_transport_options"]
# reconnect.py does this, and also gives the room back when a task ends.
CONFIG["worker_enable_prefetch_count_reduction"] = False
CONFIG["task_ignore_result"] = CONFIG["result_backend"] == "disabled"
# By default a worker gives up after 100 tries.
CONFIG.setdefault("broker_connection_max_retries", None)


@signals.before_task_publish.connect
def _declare_patiently(declare: list[Any] | None = None, **_: object) -> None:
    for queue in declare or ():
        patient(queue)


@signals.celeryd_init.connect
def _follow_roster(instance: Any, **_: object) -> None:
    worker.install(instance.app)
