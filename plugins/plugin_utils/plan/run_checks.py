"""Reasons not to start a run, found before any host is changed."""

import re
from collections.abc import Iterator

from ..contract import Json
from ..inventory.asked import Inventory
from ..release.record import Record
from .topology import Plan

SINGLE_HOSTS = ("control", "database", "broker")


def owners(inventory: Inventory, facts: dict[str, Json | None], owner: Json | None) -> Iterator[str]:
    """`owner` is the name and id of the cluster whose secrets the control host holds."""
    control, name = inventory["groups"]["control"][0], inventory["cluster"]["cluster_name"]
    for host in inventory["groups"]["peers"]:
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
    yield from owners(inventory, facts, owner)
    yield from _loopback(inventory)
    groups = inventory["groups"]
    # The team's own database is judged once there is an image to ask it with.
    control, database = groups["control"][0], next(iter(groups["database"]), "")
    if not owner and (facts.get(database) or {}).get("has_database"):
        yield (
            f"{database} has Airflow's data, and {control} has no secrets to read it with. Nothing was changed. "
            "playbooks/restore.yml brings them back."
        )
    for group in SINGLE_HOSTS:
        for host in groups[group]:
            if host in facts and facts[host] is None:
                yield f"{host}, of the group airflow_{group}, cannot be reached. Nothing was changed."
            elif host not in facts and not record["current"]:
                yield f"{host} is left out by --limit, and this command needs a cluster that is already deployed."
    for host in groups["peers"] if control in facts else ():
        if not facts.get(host):
            yield (
                f"{host} cannot be reached or is left out by --limit, and its scheduler would run another release than "
                f"{control}. If it is gone for good, delete its line."
            )
    lost = set(record["peers"]) - set(groups["peers"])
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


def _loopback(inventory: Inventory) -> Iterator[str]:
    groups, hosts = inventory["groups"], inventory["hosts"]
    if len({hosts[host]["address"] for host in hosts}) > 1 or inventory["cluster"]["kubeconfig"]:
        for host in (*groups["control"], *groups["peers"], *groups["database"], *groups["broker"]):
            if re.fullmatch(r"localhost|::1|127(\.\d+){3}", address := hosts[host]["address"]):
                yield f"{host}: other hosts and pods cannot reach it at {address}. Set its airflow_address."


def passwords(inventory: Inventory, facts: dict[str, Json | None], stored: Json | None, kept: Json) -> Iterator[str]:
    for name, group in {"database": "database", "results": "database", "broker": "broker"}.items():
        if stored and stored["passwords"][name] != kept["passwords"][name]:
            for host in set(inventory["groups"][group]) - facts.keys():
                yield f"airflow_{name}_password has changed, so --limit must not leave out {host}."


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
