"""Reasons not to start a run, found before any host is changed."""

import re
from collections.abc import Collection, Iterator
from urllib.parse import urlsplit

from ..contract import Json
from ..inventory.asked import Inventory
from ..inventory.redundancy import majority
from ..release.record import Record
from .topology import Plan

CORE = ("control", "database", "broker")


def owners(
    inventory: Inventory, facts: dict[str, Json | None], owner: Json | None, former: Collection[str] = ()
) -> Iterator[str]:
    """`owner` is the name and id of the cluster whose secrets the control host holds. `former` hosts had a gateway."""
    control, name = inventory["lead"], inventory["cluster"]["cluster_name"]
    for host in (host for host in inventory["groups"]["peers"] if host not in former):
        if "dag-processor" in (facts.get(host) or {}).get("containers", {}):
            yield f"{host} has the logs, the registry and the record, so it must be the first host of airflow_control."
            return
    if owner and owner["name"] != name:
        yield (
            f'{control} belongs to the cluster "{owner["name"]}", and this inventory is for "{name}". '
            "Use other hosts, or correct airflow_cluster_name."
        )
    for host, known in facts.items():
        if known and known["owner"] and known["owner"] != owner:
            yield (
                f'{host} belongs to the cluster "{known["owner"]["name"]}" (id {known["owner"]["id"]}), whose secrets '
                f"{control} does not hold. Use another host or, if {control} was lost, run playbooks/restore.yml."
            )


def hosts(inventory: Inventory, facts: dict[str, Json | None], record: Record, owner: Json | None) -> Iterator[str]:
    yield from owners(inventory, facts, owner, record["gateways"])
    yield from _loopback(inventory)
    yield from _database_hosts(inventory, facts, record)
    yield from _uncopied_logs(inventory, facts)
    groups = inventory["groups"]
    # The team's own database is judged once there is an image to ask it with.
    control, database = inventory["lead"], str(inventory["backups"]) if groups["database"] else ""
    if not owner and (facts.get(database) or {}).get("has_database"):
        yield (
            f"{database} has Airflow's data, and {control} has no secrets to read it with. Nothing was changed. "
            "playbooks/restore.yml brings them back."
        )
    formed = {"control": record["gateways"], "database": record["database_hosts"], "broker": groups["broker"]}
    for group in CORE:
        there = [host for host in groups[group] if facts.get(host)]
        for host in groups[group]:
            # A cluster that is formed does without any one host. A new host must be there to join it.
            if groups[group][1:] and record["current"] and host in formed[group]:
                continue
            if host in facts and facts[host] is None:
                yield f"{host}, of the group airflow_{group}, cannot be reached. Nothing was changed."
            elif host not in facts and not record["current"]:
                yield f"{host} is left out by --limit, and this command needs a cluster that is already deployed."
            elif host not in facts and groups[group][1:]:
                yield f"{host} is new in the group airflow_{group}, so --limit must not leave it out."
        least = 1 if group == "broker" else majority(len(groups[group]))
        if groups[group][1:] and facts.keys() & groups[group] and len(there) < least:
            yield (
                f"Of the group airflow_{group}, this run reaches {', '.join(there) or 'no host'}, and it needs "
                f"{least} of {', '.join(groups[group])}. Nothing was changed."
            )
    for host in groups["peers"] if control in facts else ():
        if not facts.get(host):
            yield (
                f"{host} cannot be reached or is left out by --limit, and its scheduler would run another release than "
                f"{control}. If it is gone for good, delete its line."
            )
    lost = set(record["peers"]) - {*groups["peers"], *groups["control"]}
    for host in () if "lost_host" in inventory["cluster"]["force"] else sorted(lost):
        yield (
            f"{host} was a control host, and may still schedule tasks. Put it back with airflow_control_state: absent. "
            "If it is gone for good, add -e airflow_force=lost_host."
        )
    if record["database"] and (known := facts.get(database)) and not known["has_database"]:
        yield (
            f"{database} has no Airflow database, and this cluster's data is on {record['database']}. "
            "Put that host back in the group airflow_database or, if it was lost, run playbooks/restore.yml."
        )


def _database_hosts(inventory: Inventory, facts: dict[str, Json | None], record: Record) -> Iterator[str]:
    listed, leader = inventory["groups"]["database"], inventory["backups"]
    reached = {host: known for host in listed if (known := facts.get(host))}
    if len(listed) == 1 and any(known.get("database") in {"leader", "member"} for known in reached.values()):
        yield (
            f"{leader} is one of several database hosts, and cannot go on alone. To return to one host, fetch a "
            "backup, and run playbooks/restore.yml with a new host in the group airflow_database."
        )
    if not listed[1:]:
        return
    if len(systems := {known["system"] for known in reached.values()}) > 1:
        yield (
            f"{', '.join(reached)} run {' and '.join(sorted(systems))}. Database hosts must all run one system, "
            "since they copy PostgreSQL's files."
        )
    for host, known in reached.items():
        if known["database"] == "data" and (host != leader or record["database_hosts"]):
            yield f"{host} has PostgreSQL databases of its own, which a copy of {leader}'s would replace. Remove them."
    leading = {it["name"] for known in reached.values() for it in known["members"] if it["role"] == "leader"}
    for host in sorted(leading - set(listed)):
        yield (
            f"{host} leads the database, and is not in the group airflow_database. Stop the unit patroni there, or "
            "switch the host off, and run this again in half a minute."
        )


def _uncopied_logs(inventory: Inventory, facts: dict[str, Json | None]) -> Iterator[str]:
    """A former gateway may be the only one with the logs from before the cluster grew."""
    groups = inventory["groups"]
    listed = {inventory["hosts"][host]["address"].lower() for host in (*groups["control"], *groups["peers"])}
    for host in () if "lost_host" in inventory["cluster"]["force"] else groups["control"]:
        for url, answers in (facts.get(host) or {}).get("logs_uncopied", {}).items():
            if answers and (address := urlsplit(url).hostname) not in listed:
                yield (
                    f"{host} is still copying task logs from {address}, which has left the group airflow_control. Put "
                    "it back with airflow_control_state: absent, until status.yml no longer says that logs are being "
                    "copied. If it is gone for good, add -e airflow_force=lost_host."
                )


def _loopback(inventory: Inventory) -> Iterator[str]:
    groups, hosts = inventory["groups"], inventory["hosts"]
    if len({hosts[host]["address"] for host in hosts}) > 1 or inventory["cluster"]["kubeconfig"]:
        for host in (*groups["control"], *groups["peers"], *groups["database"], *groups["broker"]):
            if re.fullmatch(r"localhost|::1|127(\.\d+){3}", address := hosts[host]["address"]):
                yield f"{host}: other hosts and pods cannot reach it at {address}. Set its airflow_address."


def passwords(inventory: Inventory, facts: dict[str, Json | None], stored: Json | None, kept: Json) -> Iterator[str]:
    for name, group in {"database": "database", "results": "database", "broker": "broker"}.items():
        if stored and stored["passwords"][name] != kept["passwords"][name]:
            for host in (host for host in inventory["groups"][group] if not facts.get(host)):
                yield f"airflow_{name}_password has changed, so --limit must not leave out {host}, and it must answer."


def new_engine(inventory: Inventory, facts: dict[str, Json | None], purpose: str) -> Iterator[str]:
    groups = inventory["groups"]
    if purpose == "rollback" or {*groups["control"], *groups["broker"], *groups["workers"]} - facts.keys():
        yield "The inventory changes airflow_broker_engine. That takes site.yml, for all hosts."


def dag_release(inventory: Inventory, record: Record, owner: Json | None) -> Iterator[str]:
    cluster, current = inventory["cluster"], record["current"]
    yield from owners(inventory, {}, owner)
    if not current:
        yield "Nothing is deployed yet. Run site.yml for all hosts."
    elif record["restoring"]:
        yield "A restore was interrupted. Run playbooks/restore.yml again."
    elif cluster["image"] or not cluster["dags_dir"]:
        yield "This releases airflow_dags_dir. The DAGs of an airflow_image are released by site.yml."
    elif "dags" not in current:
        yield (
            "The running release has no DAG versions: it is an earlier one, or has a dag_bundle_config_list of your "
            "own. Run site.yml."
        )


def logins_to_try(plan: Plan, record: Record, cluster: Json) -> Json | None:
    """For the image's command `logins`. To run it at all, a host must pull from the team's own registry."""
    if not (plan["external"] or cluster["image"] or cluster["image_repository"]):
        return None
    first = "adopted" if "database" in cluster["force"] else "none"
    data = "any" if record["restoring"] else "ours" if record["database"] else first
    return {"services": sorted(plan["external"]), "data": data}


def commits(ours: dict[str, list[str]], record: Record) -> Iterator[str]:
    """The record has the deployed commit's ancestors, because a stale checkout does not know that commit."""
    for source, history in ours.items():
        deployed = record["commits"].get(source, [])
        if history[0] in deployed[1:]:
            yield (
                f"The checkout of the {source} is at {history[0]}, an ancestor of the deployed commit {deployed[0]}. "
                "Pull first, or go back on purpose with -e airflow_force=older_commit."
            )
