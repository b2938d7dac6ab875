#!/usr/bin/python
DOCUMENTATION = """
module: etcd_member
short_description: Make this host a member of etcd, and remove the members that the inventory no longer has
description: Run it on one host at a time. A host that joins a running cluster is started, since that then counts on it.
author: The airflow-hybrid maintainers
options:
  name: {description: This host's., type: str, required: true}
  addresses: {description: Each database host's by its name., type: dict, required: true}
  may_found: {description: Whether a new cluster may begin if none answers., type: bool, required: true}
"""

import json
import shutil
import socket
from contextlib import suppress
from pathlib import Path

from ..module_utils.etcd import etcdctl
from ..module_utils.host import Host, Json, tail, wait_until, write
from ..module_utils.systemd import Unit

DATA = Path("/var/lib/etcd/airflow")
JOINED = Path("/etc/etcd/joined.env")


def peer_url(address: str) -> str:
    return f"https://{address}:2380"


def _listens(address: str) -> bool:
    """etcdctl would wait for one that refuses."""
    with suppress(OSError), socket.create_connection((address.strip("[]"), 2379), 2):
        return True
    return False


def running(host: Host) -> tuple[str, dict[str, Json]]:
    """A member with a majority behind it, and the members that it knows, by their URLs."""
    own = host.params["addresses"][host.params["name"]]
    for address in sorted(host.params["addresses"].values(), key=own.__ne__):
        if _listens(address) and not etcdctl(host, address, "get", "/")[0]:
            code, listing, _ = etcdctl(host, address, "member", "list", "--write-out=json")
            if not code:
                return address, {member["peerURLs"][0]: member for member in json.loads(listing)["members"]}
    return "", {}


def change(host: Host, through: str, *words: str) -> None:
    """etcd refuses while its members have not been in touch for five seconds."""
    said = ""

    def is_done() -> bool:
        nonlocal said
        code, _, said = etcdctl(host, through, "member", *words)
        return not code or any(text in said for text in ("not found", "already exists"))

    if not wait_until(is_done, 60):
        host.fail(f"etcd refuses to {words[0]} a member. Are most of the database hosts well?\n{tail(said)}")


def begin(members: dict[str, str], state: str) -> None:
    listed = ",".join(f"{name}={url}" for url, name in members.items())
    write(JOINED, f"ETCD_INITIAL_CLUSTER={listed}\nETCD_INITIAL_CLUSTER_STATE={state}\n")


def join(host: Host, through: str, members: dict[str, Json], own: str) -> None:
    (unit := Unit(host, "etcd")).control("stop")
    if own in members:
        change(host, through, "remove", f"{members[own]['ID']:x}")
    if DATA.exists():
        shutil.rmtree(DATA)
    change(host, through, "add", host.params["name"], f"--peer-urls={own}")
    begin({url: it.get("name", "unstarted") for url, it in members.items()} | {own: host.params["name"]}, "existing")
    host.run("systemctl", "daemon-reload")
    unit.control("start")
    unit.await_ready(lambda: etcdctl(host, "127.0.0.1", "get", "/")[0] * "it does not answer", 120)


def main() -> None:
    host = Host({"name": {"required": True}, "addresses": {"type": "dict"}, "may_found": {"type": "bool"}})
    wanted = {peer_url(address): name for name, address in host.params["addresses"].items()}
    own, has_data = peer_url(host.params["addresses"][host.params["name"]]), (DATA / "member").exists()
    if host.check_mode:
        host.finish(changed=not has_data)
    through, members = running(host)
    if not through:
        if not (has_data or host.params["may_found"]):
            host.fail("This host cannot join, because most of the other database hosts do not run etcd. Start them.")
        if not has_data:
            begin(wanted, "new")
        host.finish(changed=not has_data)
    left = [members.pop(url) for url in members.keys() - wanted.keys()]
    for member in left:
        change(host, through, "remove", f"{member['ID']:x}")
    if joins := not (has_data and own in members):
        join(host, through, members, own)
    host.finish(changed=joins or bool(left))


if __name__ == "__main__":
    main()
