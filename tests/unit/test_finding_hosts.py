"""How a process chooses among several gateways, and follows the leader."""

import os
import socket
import threading
from contextlib import suppress
from types import SimpleNamespace

import pytest

from ansible_collections.airflow_hybrid.cluster.images.runtime.src.airflow_hybrid.failover import gateways, leaders
from tests.support.waiting import eventually

URLS = [f"https://gateway{number}:8443" for number in range(3)]


@pytest.fixture
def first_for(monkeypatch):
    monkeypatch.setattr(gateways, "urls", lambda: URLS)
    monkeypatch.setattr(gateways, "_turn", 0)

    def first(host, slot):
        monkeypatch.setattr(os, "uname", lambda: SimpleNamespace(nodename=host))
        gateways._own_order.cache_clear()
        gateways.as_slot(slot)
        assert sorted(gateways.in_order()) == URLS
        return gateways.in_order()[0]

    yield first
    gateways._own_order.cache_clear()


def test_a_worker_stays_with_one_gateway_unless_it_is_large(first_for):
    assert len({first_for("worker1", slot) for slot in range(16)}) == 1
    assert {first_for("worker1", slot) for slot in range(48)} == set(URLS)


def test_workers_spread_over_the_gateways(first_for):
    assert {first_for(f"worker{number}", 0) for number in range(12)} == set(URLS)


def serve(listener):
    def hang_up_on_each():
        with suppress(OSError):
            while True:
                listener.accept()[0].close()

    threading.Thread(target=hang_up_on_each, daemon=True).start()
    return listener


def test_a_refused_connection_finds_the_new_leader_before_the_next_look(monkeypatch):
    monkeypatch.setattr(leaders, "INTERVAL", 3600)
    with serve(socket.create_server(("127.0.0.1", 0))) as old:
        service = {"host": "127.0.0.1", "hosts": ["127.0.0.1", "127.0.0.2"], "port": old.getsockname()[1]}
        assert leaders.serving(service) == "127.0.0.1"
        old.shutdown(socket.SHUT_RDWR)
    with serve(socket.create_server(("127.0.0.2", service["port"]))):
        with pytest.raises(ConnectionRefusedError), leaders.connecting(service) as host:
            socket.create_connection((host, service["port"]))
        eventually(lambda: leaders.serving(service) == "127.0.0.2", "the new leader", 10)
