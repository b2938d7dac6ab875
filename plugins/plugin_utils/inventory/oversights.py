"""Inventories in which each value is valid, and which still cannot give the workers that they describe."""

import re
from collections.abc import Callable, Iterator, Mapping

from ..contract import Json
from .asked import Inventory

# MiB, below what a worker whose slots are all idle was measured to take: 755 MiB with 16.
IDLE_WORKER = 256
IDLE_SLOT = 24
# With these, one ansible_host can lead to several machines.
ROUTE = {"ansible_ssh_host", "ansible_ssh_args", "ansible_ssh_common_args", "ansible_ssh_extra_args"}
PORTS = {"ansible_port", "ansible_ssh_port"}

Read = Callable[[str, set[str]], Json]


def problems(
    inventory: Inventory, groups: Mapping[str, list[str]], given: dict[str, Json], read: Read
) -> Iterator[str]:
    """`given` has each host's ansible_host and ansible_connection, and `read` renders more of its variables."""
    workers, sets = inventory["groups"]["workers"], inventory["cluster"]["kubernetes_workers"]
    yield from _one_machine(workers, given, read)
    for host in workers:
        asked = inventory["hosts"][host]
        if asked["worker_state"] != "absent" and asked["worker_concurrency"] and asked["worker_memory"]:
            yield from crowded(host, asked["worker_concurrency"], asked["worker_memory"])
    for name, asked in sets.items():
        if asked.keys() >= {"concurrency", "memory"}:
            yield from crowded(f"airflow_kubernetes_workers: {name}", asked["concurrency"], asked["memory"])
    if "airflow_workers" not in groups and not sets:
        yield from _other_group(groups, inventory["groups"]["kubernetes_nodes"])


def crowded(worker: str, slots: int, memory: int) -> Iterator[str]:
    if memory < (least := IDLE_WORKER + slots * IDLE_SLOT):
        yield (
            f"{worker}: {slots} slots do not fit in {memory}Mi. Each is a process, and they take over {least}Mi "
            "before any task runs. Lower its concurrency, or give it more memory."
        )


def _one_machine(workers: list[str], given: dict[str, Json], read: Read) -> Iterator[str]:
    by_address: dict[str, list[str]] = {}
    for host in workers:
        is_local = str(given[host].get("ansible_connection")).rpartition(".")[2] == "local"
        address = "localhost" if is_local else str(given[host].get("ansible_host") or host).strip().lower()
        by_address.setdefault(address, []).append(host)
    for address, hosts in by_address.items():
        first: dict[str, str] = {}
        for host in hosts if len(hosts) > 1 else ():
            values = read(host, ROUTE | PORTS)
            port = str(values.get("ansible_ssh_port") or values.get("ansible_port") or 22)
            if (other := first.setdefault(repr([port, *map(values.get, sorted(ROUTE))]), host)) != host:
                yield (
                    f"{other}, {host}: both workers have the address {address}, and a machine runs one worker. "
                    "Correct ansible_host, or keep one and give it the slots and queues of both."
                )


def _other_group(groups: Mapping[str, list[str]], nodes: list[str]) -> Iterator[str]:
    for group, hosts in groups.items():
        if re.fullmatch(r"(airflow[_-]?)?(celery|(celery[_-]?)?workers?)", group.lower()) and set(hosts) - set(nodes):
            yield (
                f"{group} is not one of the groups, so there are no workers and tasks would run on the control host. "
                "Did you mean airflow_workers? If its hosts are not for Airflow, add an empty group airflow_workers."
            )
