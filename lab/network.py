"""The lab's sealed network, and the proxy that is its only way to packages."""

import socket
from ipaddress import ip_network
from pathlib import Path

from lab.daemon import Daemon
from lab.machine import AS_ROOT, NAME, SHARED, install, run, succeeds, wait_for

SUBNET = ip_network("172.29.77.0/24")
GATEWAY = str(SUBNET[1])
BRIDGE = "airflow-lab"
PROXY_PORT = 3142
PROXY = Daemon("tinyproxy")

# Debian archives and HTTPS, by name only: no bare address passes, so no metadata service can be asked.
ALLOWED = """\
^http://([a-z0-9-]+\\.)+[a-z]+/debian
^([a-z0-9-]+\\.)+[a-z]+:443$
"""


def create() -> None:
    if not succeeds("docker", "network", "inspect", NAME):
        _remove_bridge()
        run(
            *("docker", "network", "create", "--internal", f"--label={NAME}", f"--subnet={SUBNET}"),
            *(f"--gateway={GATEWAY}", f"--opt=com.docker.network.bridge.name={BRIDGE}", NAME),
        )
    if not PROXY.pid():
        _start_proxy()


def remove() -> None:
    PROXY.stop()
    if succeeds("docker", "network", "inspect", NAME):
        run("docker", "network", "rm", NAME)
    _remove_bridge()


def _remove_bridge() -> None:
    if Path("/sys/class/net", BRIDGE).exists():
        install("iproute2")
        run(*AS_ROOT, "ip", "link", "delete", BRIDGE)


def _start_proxy() -> None:
    install("tinyproxy-bin")
    (SHARED / "tinyproxy.filter").write_text(ALLOWED)
    (SHARED / "tinyproxy.conf").write_text(
        f"Listen {GATEWAY}\nPort {PROXY_PORT}\nAllow {SUBNET}\nConnectPort 443\nMaxClients 200\nTimeout 600\n"
        f'LogLevel Warning\nFilter "{SHARED}/tinyproxy.filter"\nFilterURLs On\nFilterType ere\nFilterDefaultDeny Yes\n'
    )
    PROXY.start("tinyproxy", "-d", "-c", SHARED / "tinyproxy.conf")
    wait_for(f"the package proxy (see {PROXY.log})", _proxy_answers)


def _proxy_answers() -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((GATEWAY, PROXY_PORT)) == 0
