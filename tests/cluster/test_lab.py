"""The lab is sealed. These tests ask the routing table, and send nothing outside."""

import docker
import pytest

from lab.machine import NAME
from lab.network import GATEWAY, PROXY_PORT, SUBNET
from tests.support import hosts

HOSTS = ["control1", "db1", "broker1", "worker1", "worker2", "k8s1"]


@pytest.mark.parametrize("name", HOSTS)
def test_a_host_has_no_route_or_name_server_out(name):
    host = hosts.host(name)
    routes = host.check_output("ip -4 route show table all; ip -6 route show table all").splitlines()
    assert any(route.startswith(str(SUBNET)) for route in routes)
    assert [route for route in routes if " via " in route or route.startswith("default")] == []
    assert "nameserver" not in host.file("/etc/resolv.conf").content_string


def test_the_network_is_internal():
    assert docker.from_env().networks.get(NAME).attrs["Internal"]


@pytest.mark.parametrize(
    "request_line", ["GET http://127.0.0.1/debian", "CONNECT 127.0.0.1:443", "GET http://localhost/debian"]
)
def test_the_proxy_passes_on_nothing_for_a_bare_address(request_line):
    program = (
        f"import socket; s = socket.create_connection(('{GATEWAY}', {PROXY_PORT})); "
        f"s.sendall(b'{request_line} HTTP/1.0\\r\\n\\r\\n'); print(s.recv(100).split()[1].decode())"
    )
    assert hosts.host("worker1").check_output("python3 -c %s", program) == "403"
