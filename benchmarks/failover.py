"""Tasks a second with one host in each core group, and with the same three hosts in all of them."""

from functools import partial
from pathlib import Path

from lab import hosts as lab_hosts
from tests.support import hosts
from tests.support.pods import Cluster as Pods
from tests.support.waiting import eventually
from tests.topologies.afresh import clear

from .cluster import Cluster
from .figures import ROUNDS, Figures

CORES = "control1", "db1", "broker1"
# A new gateway lists the others' logs five times in its first eight minutes, and in the end once in six hours.
SETTLING = 480


def _has_settled(host: str) -> bool:
    age = hosts.host(host).check_output("ps -o etimes= $(systemctl show --value --property=MainPID airflow-log-copies)")
    return int(age) > SETTLING


def measure(folder: Path, figures: Figures) -> None:
    """A cluster cannot go back to one database host, so this leaves the lab's hosts bare."""
    cluster, addresses = Cluster(folder), lab_hosts.from_inventory()
    try:
        for side in ("baseline", "ours"):
            cluster.deploy()
            for host in CORES if side == "ours" else ():
                eventually(partial(_has_settled, host), "the new gateways to settle", 2 * SETTLING)
            cluster.run("warm_up")
            for _ in range(ROUNDS):
                figures.add("400 independent tasks (s)", side, cluster.run("wide")[0])
                figures.add("Chain of 20 tasks (s)", side, cluster.run("chain")[0])
            cluster.team.set(airflow_url=f"https://{addresses['control1']}")
            for group in ("control", "database", "broker"):
                cluster.team.group(f"airflow_{group}", {name: {"ansible_host": addresses[name]} for name in CORES})
    finally:
        clear(Pods())
