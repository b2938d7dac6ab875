"""Our defaults beside Airflow's own, in turns."""

from pathlib import Path

from tests.support.pods import Cluster as Pods
from tests.support.waiting import eventually

from .cluster import Cluster, cpu_seconds, idle_cpu, memory
from .figures import ROUNDS, Figures

HOSTS = "control1", "db1", "broker1", "worker1"


def measure(folder: Path, figures: Figures) -> None:
    cluster, sides = Cluster(folder), ["baseline", "ours"]
    for _ in range(ROUNDS):
        for side in sides:
            cluster.deploy(baseline=side == "baseline")
            _turn(cluster, figures, side)
        # Each side goes first in turn, which also saves a deploy.
        sides.reverse()


def _turn(cluster: Cluster, figures: Figures, side: str) -> None:
    cluster.run("warm_up")
    figures.add("Chain of 20 tasks (s)", side, cluster.run("chain")[0])
    used = cpu_seconds(*HOSTS)
    figures.add("400 independent tasks (s)", side, cluster.run("wide")[0])
    figures.add("CPU time of all hosts for each of those (ms)", side, (cpu_seconds(*HOSTS) - used) / 0.4)
    for name, dag in {"One pod task, queued to finished (s)": "one_pod", "20 pod tasks (s)": "many_pods"}.items():
        figures.add(name, side, cluster.run(dag)[1])
        eventually(lambda: not Pods().pods(), "the pods to go")
    figures.add("Idle CPU of control, database and worker (% of a core)", side, idle_cpu())
    figures.add("Memory of the control components (MiB)", side, memory("control1"))
    figures.add("Memory of a 16-slot worker after load (MiB)", side, memory("worker1"))
