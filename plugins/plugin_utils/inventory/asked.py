"""From groups and host variables to one validated description of what the operator asked for."""

import os
import re
from collections.abc import Iterator, Mapping
from typing import TypedDict

from ..contract import Json, settings, timeouts
from ..refusal import refuse
from . import archive, external, parsers, redundancy, task_pods
from .variables import GROUPS, VARIABLES, near_miss

# Kubernetes refuses a larger Secret, and Linux a longer environment variable.
MOST_SETTINGS_BYTES = 100_000
MOST_CONTROL_HOSTS = 8
PAIRS = {
    "registry_username": "registry_password",
    "backup_bucket_key_id": "backup_bucket_secret",
    "certificate_file": "certificate_key_file",
}


class Inventory(TypedDict):
    groups: dict[str, list[str]]
    """By short name: control, database, broker, workers, kubernetes_nodes. Control hosts with no gateway are peers."""
    hosts: dict[str, Json]
    """Each host's own variables, without the airflow_ prefix."""
    cluster: Json
    """The variables that hold for the whole cluster, without the prefix."""
    folder: str
    lead: str | None
    """The control host that a run goes through. This and the next are the first one until the hosts have been asked."""
    backups: str | None
    """The host that makes them: the database's leader, or else the lead."""
    away: list[str]
    """The control and database hosts that were asked, and did not answer."""


def parse(
    groups: Mapping[str, list[str]], hosts: Mapping[str, Json], folder: str, *, needs_hosts: bool = True
) -> Inventory:
    """`hosts` has each host's variables. Only those of VARIABLES, and ansible_host, need their values."""
    members = {group.removeprefix("airflow_"): list(groups.get(group, [])) for group in GROUPS}
    external_database = any(
        not _is_unset("airflow_database_url", variables.get("airflow_database_url")) for variables in hosts.values()
    )
    problems = list(_group_problems(groups, members, external_database)) if needs_hosts else []
    complaints: dict[str, list[str]] = {}
    given = {host: _parse_host(host, variables, folder, complaints) for host, variables in hosts.items()}
    refuse([*problems, *(f"{_name(where)}: {complaint}" for complaint, where in complaints.items())])

    leaving = [host for host in members["control"] if given[host].get("airflow_control_state") == "absent"]
    members |= redundancy.control_hosts(members["control"], leaving)
    defaults = {name: variable.default for name, variable in VARIABLES.items()}
    cluster = defaults | {name: value for values in given.values() for name, value in values.items()}
    inventory = Inventory(
        groups=members,
        hosts={host: _short(defaults | values, per_host=True) for host, values in given.items()},
        cluster=_short(cluster, per_host=False),
        folder=folder,
        lead=next(iter(members["control"]), None),
        away=[],
        backups=next(iter(members["control" if external_database else "database"]), None),
    )
    if broker := inventory["cluster"]["broker_url"]:
        inventory["cluster"]["broker_engine"] = broker["engine"]
    refuse([*_disagreements(given), *_contradictions(inventory, needs_hosts=needs_hosts)])
    inventory["cluster"] |= _without_absent_kubernetes(inventory["cluster"])
    for prefix in ("", "control_"):
        env, config = f"{prefix}env", f"{prefix}config"
        inventory["cluster"][env], inventory["cluster"][config] = with_options(
            inventory["cluster"][env], inventory["cluster"][config], prefix
        )
    refuse(_set_our_options(inventory["cluster"]))
    return inventory


def _without_absent_kubernetes(cluster: Json) -> Json:
    """The plan is then that of an inventory with no cluster. The kubeconfig serves only to uninstall the chart."""
    if cluster["kubernetes_state"] == "present":
        return {"former_kubeconfig": None}
    unused: Json = {"kubeconfig": None, "kubernetes_workers": {}, "kubernetes_operator_namespace": None}
    return unused | {"former_kubeconfig": cluster["kubeconfig"]}


def _set_our_options(cluster: Json) -> Iterator[str]:
    """They travel as a section of the configuration, so that they belong to the release."""
    names = [*timeouts.Patience._fields, "retention_days", "preload", "speed_hooks_off", "git_dags", "metrics"]
    names += ["triggerer_folders"]
    control_names = ["webserver_config", "metrics_token", "control_mounts"]
    control_names += ["kubernetes_pod", "kubernetes_pod_resources", "kubernetes_pod_security"]
    if "hybrid" in cluster["config"].keys() | cluster["control_config"].keys():
        yield "The section hybrid of airflow_config is ours. Set airflow_longest_task and the like in its place."
        return
    values: Json = cluster | {"metrics": bool(cluster["metrics_token"])}
    values["triggerer_folders"] = [mount.split(":")[1] for mount in cluster["control_mounts"]]
    if settings.is_mysql(cluster["database_url"] or {}):
        # That hook needs PostgreSQL's LISTEN.
        values["speed_hooks_off"] = sorted({*values["speed_hooks_off"], "wake"})
    for config, own in {"config": names, "control_config": control_names}.items():
        if given := {name: values[name] for name in own if values[name]}:
            cluster[config]["hybrid"] = given
    shared, control = cluster["config"], cluster["control_config"]
    for problem in (*timeouts.problems(shared), *timeouts.problems(merged(shared, control))):
        yield f"{problem} Change it, or lower airflow_longest_task or airflow_longest_outage."


def _name(hosts: list[str]) -> str:
    return ", ".join(hosts[:3]) + (f" and {len(hosts) - 3} more" if len(hosts) > 3 else "")


def _short(values: Json, *, per_host: bool) -> Json:
    return {name.removeprefix("airflow_"): values[name] for name in VARIABLES if VARIABLES[name].per_host == per_host}


def _group_problems(
    groups: Mapping[str, list[str]], members: dict[str, list[str]], external_database: bool
) -> Iterator[str]:
    if not groups.get("all"):
        yield "The inventory has no hosts. Name yours with -i; inventories/example shows the groups."
        return
    grouped = {host for hosts in members.values() for host in hosts}
    for group, hosts in groups.items():
        if (meant := near_miss(group, GROUPS)) and not grouped.issuperset(hosts):
            yield f"{_name(hosts)}: {group} is not one of the groups. Did you mean {meant}?"
    for group in ("control",) if external_database else ("control", "database"):
        if not members[group]:
            yield f"The group airflow_{group} is missing or empty. Put one host in it."
    if len(members["control"]) > MOST_CONTROL_HOSTS:
        yield f"The group airflow_control takes up to {MOST_CONTROL_HOSTS} hosts."


def _parse_host(host: str, variables: Json, folder: str, complaints: dict[str, list[str]]) -> Json:
    values = {}
    for name, value in variables.items():
        try:
            if name in VARIABLES and not _is_unset(name, value):
                values[name] = VARIABLES[name].parse(value)
                if VARIABLES[name].path:
                    values[name] = _path(values[name], folder)
            elif meant := near_miss(name):
                complaints.setdefault(f"{name} is not a setting. Did you mean {meant}?", []).append(host)
        except ValueError as error:
            complaints.setdefault(f"{name} {error}", []).append(host)
    if "airflow_address" not in values:
        try:
            values["airflow_address"] = parsers.address(variables.get("ansible_host", host))
        except ValueError as error:
            complaints.setdefault(f"ansible_host {error} Set airflow_address.", []).append(host)
    return values


def _is_unset(name: str, value: object) -> bool:
    """Empty text is what `default('')` and `NAME=` give. It means none, wherever that is the default."""
    is_blank = isinstance(value, str) and not value.strip()
    return value is None or (is_blank and VARIABLES[name].default in (None, {}) and not _is_never_blank(name))


def _is_never_blank(name: str) -> bool:
    """After a look-up that found nothing, the run would make up a secret, remove every DAG, or serve other queues."""
    is_secret = VARIABLES[name].parse in {parsers.password, parsers.key, parsers.token, parsers.fernet_key}
    return is_secret or name in {"airflow_dags_dir", "airflow_worker_queues", "airflow_restore_to"}


def _path(typed: str, folder: str) -> str:
    if not typed.strip():
        raise ValueError("must be a path, and is empty. Give one, or leave the variable out.")
    return os.path.normpath(os.path.join(folder, os.path.expanduser(typed)))


def _disagreements(given: dict[str, Json]) -> Iterator[str]:
    for name, variable in VARIABLES.items():
        where = [host for host, values in given.items() if name in values]
        if variable.per_host or not where:
            continue
        # These reach every task, so one that is set for a few hosts was not meant that way.
        compared = given if name in {"airflow_env", "airflow_config"} else where
        if others := [host for host in compared if given[host].get(name) != given[where[0]][name]]:
            yield (
                f"{_name(others)}: {name} differs from its value on {where[0]}, but it holds for the whole cluster. "
                "Set it once, for the group all."
            )


def _contradictions(inventory: Inventory, *, needs_hosts: bool) -> Iterator[str]:
    groups, cluster = inventory["groups"], inventory["cluster"]
    workers = groups["workers"] + [f"the set {name}" for name in cluster["kubernetes_workers"]]
    if needs_hosts and workers and not (groups["broker"] or cluster["broker_url"]):
        yield f"{_name(workers)}: workers need a broker. Put one host in the group airflow_broker."
    yield from external.problems(cluster, groups)
    yield from redundancy.problems(groups, cluster["broker_engine"])
    yield from archive.problems(groups, cluster)
    if groups["broker"] and not workers:
        yield (
            f"{groups['broker'][0]}: there is a broker, but the group airflow_workers is missing or empty. "
            "Add a worker, or remove the broker to run tasks on the control host."
        )
    if (further := groups["control"][1:] + groups["peers"]) and not workers:
        yield f"{_name(further)}: several control hosts need workers. A local task ends with its scheduler."
    for host in inventory["hosts"]:
        if inventory["hosts"][host]["control_state"] == "absent" and host in groups["control"]:
            yield f"{host} is the first control host, and cannot be absent. playbooks/restore.yml replaces it."
    for name in ("kubernetes_workers", "kubernetes_operator_namespace"):
        if cluster[name] and not cluster["kubeconfig"]:
            yield f"airflow_{name} needs a cluster. Set airflow_kubeconfig."
    if cluster["kubernetes_state"] == "absent" and not cluster["kubeconfig"]:
        yield "airflow_kubernetes_state: absent needs airflow_kubeconfig. Once the chart is gone, delete both."
    for host in groups["control"] if not (cluster["image"] or cluster["image_repository"]) else ():
        if ":" in inventory["hosts"][host]["address"]:
            yield (
                f"{host}: an image's name cannot hold an IPv6 address, and this host has the registry. "
                "Set its airflow_address to a DNS name, or set airflow_image_repository."
            )
    if cluster["kubernetes_operator_namespace"] in task_pods.namespaces(cluster).values():
        yield "Any task can make pods in airflow_kubernetes_operator_namespace, so it must be a namespace of its own."
    if cluster["kubernetes_operator_namespace"] and "kubernetes_default" in cluster["connections"]:
        yield "airflow_kubernetes_operator_namespace makes the Connection kubernetes_default. Give yours another id."
    if cluster["kubernetes_release_namespace"] == cluster["kubernetes_namespace"]:
        yield "A task can mount any Secret in its namespace, so airflow_kubernetes_release_namespace must be another."
    yield from task_pods.problems(cluster)
    yield from _unknown_images(inventory)
    for one, other in PAIRS.items():
        if bool(cluster[one]) != bool(cluster[other]):
            yield f"Set both airflow_{one} and airflow_{other}, or neither."
    if cluster["registry_username"] and cluster["registry_credential_helper"]:
        yield "Set airflow_registry_username or airflow_registry_credential_helper, and not both."
    if cluster["backup_bucket"] and not cluster["backup_recipients"]:
        yield "airflow_backup_bucket needs airflow_backup_recipients, or nobody could read it once the hosts are lost."
    for name in ("env", "config", "control_env", "control_config", "git_dags", "webserver_config", "kubernetes_pod"):
        if len(settings.as_text(cluster[name])) > MOST_SETTINGS_BYTES:
            yield f"airflow_{name} is over {MOST_SETTINGS_BYTES} bytes. Put large content in a file beside the DAGs."


def _unknown_images(inventory: Inventory) -> Iterator[str]:
    """A ready image brings its own, which the release is then held against."""
    cluster = inventory["cluster"]
    asked = {f"{host}: airflow_worker_image": it["worker_image"] for host, it in inventory["hosts"].items()}
    asked |= {f"The image of the set {name}": it.get("image") for name, it in cluster["kubernetes_workers"].items()}
    for place, name in asked.items():
        if name and name not in cluster["extra_images"] and not cluster["image"]:
            yield f'{place} is "{name}", and airflow_extra_images has: {", ".join(cluster["extra_images"]) or "none"}.'


def merged(config: Json, over: Json) -> Json:
    return {name: config.get(name, {}) | over.get(name, {}) for name in config.keys() | over.keys()}


def with_options(env: Json, config: Json, prefix: str = "") -> tuple[Json, Json]:
    """AIRFLOW__SECTION__KEY in the environment is an option like any other, so it moves to the configuration."""
    sections = {section: dict(options) for section, options in config.items()}
    rest = {}
    for name, value in env.items():
        if option := re.fullmatch(r"AIRFLOW__(\w+?)__(\w+)", name):
            if (
                settings.as_text(sections.setdefault(option[1].lower(), {}).setdefault(option[2].lower(), value))
                != value
            ):
                refuse([f"{name} in airflow_{prefix}env contradicts airflow_{prefix}config. Keep one."])
        else:
            rest[name] = value
    return rest, sections
