"""Makes Airflow's own clients use whichever host serves: those of the API, the database and the broker."""

import time
from http import HTTPStatus
from typing import Any
from urllib.parse import urlsplit

from ..contract import settings
from . import gateways, leaders

# Seconds for which a new connection waits for a leader. That outlasts a switchover.
DATABASE_PATIENCE = 10
# Celery's own pauses between tries grow to half a minute.
WORKER_PATIENCE = 60
PAUSE = 0.25


def api() -> None:
    """Airflow repeats a request after each of these errors too, but later and at the same address."""
    from airflow.sdk.api import client

    httpx, send = getattr(client, "httpx2", None) or vars(client)["httpx"], client.Client.send

    def send_to_any(self: Any, request: Any, **options: Any) -> Any:
        request.extensions["timeout"] = request.extensions["timeout"] | {"connect": gateways.CONNECT_WITHIN}
        for url in gateways.in_order():
            request.url = request.url.copy_with(netloc=urlsplit(url).netloc.encode())
            try:
                return send(self, request, **options)
            except httpx.TransportError as error:
                gateways.avoid(url, gateways.SILENT)
                last = error
            except httpx.HTTPStatusError as error:
                if error.response.status_code < HTTPStatus.INTERNAL_SERVER_ERROR:
                    raise
                gateways.avoid(url, gateways.FAILING)
                last = error
        raise last

    client.Client.send = send_to_any


def slots() -> None:
    from billiard.process import current_process
    from celery import signals

    signals.worker_process_init.connect(lambda **_: gateways.as_slot(current_process().index), weak=False)


def _patiently(connect: Any, errors: type[Exception] | tuple[type[Exception], ...], seconds: float) -> Any:
    deadline = time.monotonic() + seconds
    while True:
        try:
            return connect()
        except errors:
            if time.monotonic() >= deadline:
                raise
            time.sleep(PAUSE)


def database() -> None:
    from sqlalchemy import Engine, event

    service = settings.load()["database"]

    def connect(dialect: Any, _: Any, arguments: Any, parameters: Any) -> Any:
        if parameters.get("host") not in service["hosts"] or int(parameters.get("port", 0)) != service["port"]:
            return None

        def once() -> Any:
            with leaders.connecting(service) as host:
                return dialect.connect(*arguments, **parameters | {"host": host})

        # A sleep would stop the event loop.
        return _patiently(once, dialect.loaded_dbapi.OperationalError, 0 if dialect.is_async else DATABASE_PATIENCE)

    event.listen(Engine, "do_connect", connect)


def broker() -> None:
    import redis
    from kombu.transport.redis import Channel

    service = settings.load()["celery"]["broker"]
    seconds = WORKER_PATIENCE if "worker" in settings.load() else 0

    class Following(redis.SSLConnection):
        def _connect(self) -> Any:
            def once() -> Any:
                self.socket_connect_timeout = gateways.CONNECT_WITHIN
                waits, self.socket_timeout = self.socket_timeout, gateways.CONNECT_WITHIN
                try:
                    with leaders.connecting(service) as self.host:
                        link = redis.SSLConnection._connect(self)
                finally:
                    self.socket_timeout = waits
                link.settimeout(waits)
                return link

            return _patiently(once, (OSError, redis.RedisError), seconds)

    Channel.connection_class_ssl = Following
