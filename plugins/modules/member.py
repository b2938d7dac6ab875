#!/usr/bin/python
DOCUMENTATION = """
module: member
short_description: Bring this host's PostgreSQL into the cluster that Patroni runs
description: Returns whether this host leads.
author: The airflow-hybrid maintainers
options:
  state:
    description:
      - handed_over takes PostgreSQL from systemd, before Patroni is configured.
      - configured writes the settings that all hosts share.
      - running waits until this host leads or follows, with its present settings.
      - whole waits until every host leads or follows.
      - relieved does that too, and makes another host the leader.
    type: str
    required: true
  version: {description: PostgreSQL's., type: str}
  keep_data: {description: Whether this host has the data that the others copy., type: bool, default: false}
  max_connections: {description: PostgreSQL's., type: int}
  hosts: {description: All database hosts., type: list, elements: str}
"""

import json
import shutil
from http import HTTPStatus
from pathlib import Path

from ..module_utils import patroni
from ..module_utils.etcd import etcdctl
from ..module_utils.host import Host, Json, tail, wait_until
from ..module_utils.systemd import Unit

SETTINGS = "/service/airflow/config"
COPYING = "creating replica"
LONGEST_COPY = 6 * 3600


def shared(max_connections: int, *, strict: bool) -> Json:
    return {
        # The shortest that Patroni allows. A lost leader is replaced after this time.
        "ttl": 20,
        "loop_wait": 2,
        "retry_timeout": 9,
        "primary_start_timeout": 15,
        "synchronous_mode": True,
        # No commit is answered before two hosts have it.
        "synchronous_mode_strict": strict,
        "failsafe_mode": True,
        "postgresql": {
            "use_pg_rewind": True,
            "parameters": {
                "max_connections": max_connections,
                # Commits wait this long for a synchronous standby that is lost.
                "wal_sender_timeout": "6s",
                "wal_receiver_timeout": "10s",
                "wal_retrieve_retry_interval": "500ms",
                "wal_keep_size": "1GB",
                "max_slot_wal_keep_size": "4GB",
            },
        },
    }


def hand_over(host: Host) -> bool:
    version = host.params["version"]
    if patroni.is_member() or host.check_mode:
        return not patroni.is_member()
    if patroni.has_data() and not host.params["keep_data"]:
        host.fail("This host has PostgreSQL databases of its own, which a copy of the leader's would replace.")
    host.run("systemctl", "disable", "--now", f"postgresql@{version}-main")
    Path(f"/etc/postgresql/{version}/main/start.conf").write_text("manual\n")
    host.run("systemctl", "daemon-reload")
    for folder in () if host.params["keep_data"] else patroni.folders():
        shutil.rmtree(folder)
    return True


def configure(host: Host, *, strict: bool = False) -> bool:
    """Strictness begins once a standby has its copy. Before, it would stop all work for as long as that takes."""
    if not wait_until(lambda: not etcdctl(host, "127.0.0.1", "get", SETTINGS)[0], 60):
        Unit(host, "etcd").fail("has no majority. Can the database hosts reach one another's port 2380?")
    there = json.loads(etcdctl(host, "127.0.0.1", "get", SETTINGS, "--print-value-only")[1] or "{}")
    wanted = shared(host.params["max_connections"], strict=strict or there.get("synchronous_mode_strict", False))
    if there != wanted and (said := etcdctl(host, "127.0.0.1", "put", SETTINGS, json.dumps(wanted)))[0]:
        host.fail(f"etcd does not take Patroni's settings: {tail(said[2])}")
    return bool(there != wanted)


def own() -> Json:
    status, text = patroni.ask("/patroni")
    return dict(json.loads(text)) if status else {"state": text}


def sql(host: Host, statement: str) -> str:
    return host.attempt("runuser", "--user=postgres", "--", "psql", "-Atc", statement, cwd="/")[1]


def problem(host: Host) -> str:
    if (state := own()["state"]) != "running":
        return f"it is {state}"
    if patroni.standing() == "leader":
        return ""
    return "" if sql(host, "SELECT status FROM pg_stat_wal_receiver") == "streaming" else "it follows no leader"


def await_well(host: Host) -> None:
    wait_until(lambda: not problem(host) or own()["state"] == COPYING, 60)
    wait_until(lambda: own()["state"] != COPYING, LONGEST_COPY)
    Unit(host, "patroni").await_ready(lambda: problem(host), 120)


def in_role(role: str) -> str | None:
    return next((member["name"] for member in patroni.members() if member["role"] == role), None)


def lack_of_a_standby() -> str:
    return "" if in_role("sync_standby") else "no standby is synchronous"


def run(host: Host) -> bool:
    await_well(host)
    loaded = sql(host, "SELECT pg_conf_load_time() FROM pg_reload_conf()")
    wait_until(lambda: sql(host, "SELECT pg_conf_load_time()") != loaded, 10)
    if restarts := sql(host, "SELECT bool_or(pending_restart) FROM pg_settings") == "t":
        status, text = patroni.ask("/restart", {}, 300)
        if status != HTTPStatus.OK:
            host.fail(f"Patroni does not restart PostgreSQL: {text}")
        await_well(host)

    def is_copied() -> bool:
        return not lack_of_a_standby() or all(it["state"] != COPYING for it in patroni.members())

    wait_until(is_copied, LONGEST_COPY)
    Unit(host, "patroni").await_ready(lack_of_a_standby, 120)
    return configure(host, strict=True) or restarts


def await_all(host: Host) -> bool:
    def unwell() -> str:
        streams = (it for it in patroni.members() if it["state"] in {"running", "streaming"})
        lacking = sorted(set(host.params["hosts"]) - {it["name"] for it in streams if it.get("lag") != "unknown"})
        return f"the cluster lacks {', '.join(lacking)}" if lacking else problem(host) or lack_of_a_standby()

    Unit(host, "patroni").await_ready(unwell, 120)
    return False


def relieve(host: Host) -> bool:
    await_all(host)
    if patroni.standing() != "leader":
        return False
    leader = in_role("leader")
    # So that the one at its shutdown is short.
    sql(host, "CHECKPOINT")
    _, text = patroni.ask("/switchover", {"leader": leader, "candidate": in_role("sync_standby")}, 120)
    if not wait_until(lambda: in_role("leader") not in {None, leader}, 60):
        host.fail(f"Patroni does not switch over: {text}")
    await_all(host)
    return True


def main() -> None:
    host = Host(
        {
            "state": {"required": True, "choices": ["handed_over", "configured", "running", "whole", "relieved"]},
            "version": {},
            "keep_data": {"type": "bool", "default": False},
            "max_connections": {"type": "int"},
            "hosts": {"type": "list", "elements": "str"},
        }
    )
    steps = {"handed_over": hand_over, "configured": configure, "running": run, "whole": await_all, "relieved": relieve}
    acts = not host.check_mode or host.params["state"] == "handed_over"
    changed = acts and steps[host.params["state"]](host)
    host.finish(changed=changed, leads=patroni.standing() == "leader")


if __name__ == "__main__":
    main()
