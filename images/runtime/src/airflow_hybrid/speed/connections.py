"""A slot would open two TLS connections for each task. It keeps them while it is busy, and no task gets one."""

import os
import time
from typing import Any

from airflow.sdk.api.client import Client
from celery import signals

from ..logs import store
from ..process.gateway_client import Control

# As long as httpx keeps one, and far shorter than any server does.
KEPT_FOR = 5


def _in_a_slot(**_: object) -> None:
    make_transport = Client._init_transport
    transports: list[Any] = []
    gateways: dict[tuple[str, str], Control] = {}
    used = 0.0

    def kept_transport(self: Any, **options: Any) -> Any:
        """It holds no token. Each task's own client adds that."""
        if not transports:
            transports.append(make_transport(self, **options))
            transports[0].close = lambda: None
        return transports[0]

    def kept_gateway(login: str, *, url: str, **_: object) -> Control:
        nonlocal used
        for idle in gateways.values() if time.monotonic() > used + KEPT_FOR else ():
            idle.close()
        gateways[login, url] = gateways.get((login, url)) or Control(login, url=url, keep_open=True)
        used = time.monotonic()
        return gateways[login, url]

    def in_a_fork() -> None:
        while transports:
            type(transport := transports.pop()).close(transport)
        while gateways:
            gateways.popitem()[1].close()
        Client._init_transport, store.Control = make_transport, Control  # type: ignore[attr-defined]

    Client._init_transport, store.Control = kept_transport, kept_gateway  # type: ignore[attr-defined,assignment]
    os.register_at_fork(after_in_child=in_a_fork)


def install(_: str) -> None:
    signals.worker_process_init.connect(_in_a_slot)
