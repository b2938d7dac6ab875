"""What workers and pods make of several gateways, of which some are away or behind."""

import json
from itertools import permutations
from types import SimpleNamespace

import pytest

from ansible_collections.airflow_hybrid.cluster.images.runtime.src.airflow_hybrid.failover import gateways
from ansible_collections.airflow_hybrid.cluster.images.runtime.src.airflow_hybrid.logs.store import (
    LogStore,
    TwoOfSeveral,
    WebDav,
)
from ansible_collections.airflow_hybrid.cluster.images.runtime.src.airflow_hybrid.process import gateway_client
from tests.unit.test_log_shipping import FlakyControl

ORDERS = list(permutations("abc"))


class Gateway(FlakyControl):
    is_away = False

    def request(self, method, path, body=None):
        if self.is_away:
            raise ConnectionError
        if method == "GET" and not path.endswith("/") and path not in self.chunks:
            raise gateway_client.Refused(404)
        return super().request(method, path, body)


@pytest.fixture
def three(monkeypatch):
    it = SimpleNamespace(order=ORDERS[0], hosts={name: Gateway() for name in "abc"})
    monkeypatch.setattr(gateways, "urls", lambda: list("abc"))
    monkeypatch.setattr(gateways, "in_order", lambda: it.order)
    monkeypatch.setattr(gateway_client, "Control", lambda _, url, **__: it.hosts[url])
    it.logs = LogStore(TwoOfSeveral({name: WebDav(host) for name, host in it.hosts.items()}))
    return it


def test_a_log_is_whole_without_any_one_gateway_and_never_shown_in_part(three):
    for number, order in enumerate(ORDERS):
        three.order = order
        three.logs.write("log", "1.a", 2 * number, b"%d\n" % number)
    for order in ORDERS:
        three.order = order
        for name, host in three.hosts.items():
            host.is_away = name == order[0]
        assert [list(lines) for lines in three.logs.streams("log")] == [list("012345")]
    three.hosts[order[1]].is_away = True
    with pytest.raises(ConnectionError):
        three.logs.streams("log")
    with pytest.raises(ConnectionError):
        three.logs.write("log", "1.a", 12, b"6\n")


@pytest.mark.parametrize("order", ORDERS)
def test_an_old_roster_is_never_taken(three, order):
    three.order = order
    for name, serial in zip("abc", (1, 2, 2), strict=True):
        three.hosts[name].chunks["/roster.json"] = json.dumps({"serial": serial})
    for away in ("", "b", "c"):
        for name, host in three.hosts.items():
            host.is_away = name == away
        assert gateway_client.Roster("login").read() == {"serial": 2}
    three.hosts["b"].is_away = True
    with pytest.raises(ConnectionError):
        gateway_client.Roster("login").read()
