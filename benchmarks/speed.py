"""Our defaults beside Airflow's own, in turns."""

from collections.abc import Callable
from pathlib import Path

from tests.support.pods import Cluster as Pods
from tests.support.waiting import eventually

from .cluster import Cluster, cpu_seconds, cpu_share, idle_cpu, memory
from .figures import ROUNDS, Figures

HOSTS = "control1", "db1", "broker1", "worker1"
Run = Callable[..., tuple[float, float]]


def measure(folder: Path, figures: Figures) -> None:
    cluster, sides = Cluster(folder), ["ours", "baseline"]
    for _ in range(ROUNDS):
        for side in sides:
            cluster.deploy(baseline=side == "baseline")
            on_workers(cluster.run, figures, side, HOSTS)
            # Before any pod task, so that no warm pod waits.
            figures.add("Idle CPU of control, database and worker (% of a core)", side, idle_cpu())
            figures.add("Memory of the control components (MiB)", side, memory("control1"))
            figures.add("Memory of a 16-slot worker after load (MiB)", side, memory("worker1"))
            in_pods(cluster.run, figures, side, Pods())
        # Each side goes first in turn, which also saves a deploy.
        sides.reverse()


def on_workers(run: Run, figures: Figures, side: str, hosts: tuple[str, ...]) -> None:
    run("warm_up")
    for _ in range(3):
        figures.add("Chain of 20 tasks (s)", side, run("chain")[0])
    used = cpu_seconds(*hosts)
    figures.add("400 independent tasks (s)", side, run("wide")[0])
    figures.add("CPU time of all hosts for each of those (ms)", side, (cpu_seconds(*hosts) - used) / 0.4)
    figures.add("200 mapped tasks that pass XComs (s)", side, run("xcoms")[0])
    figures.add("30 runs of four tasks at once (s)", side, run("four", 30)[0])


def in_pods(run: Run, figures: Figures, side: str, pods: Pods) -> None:
    def rest() -> None:
        eventually(lambda: not pods.pods(), "the pods to go")
        eventually(lambda: cpu_share("k8s1") < 0.5, "the node to rest")

    # The first has the node pull the image.
    run("own_pod")
    for _ in range(3):
        rest()
        figures.add("One pod task of its own shape, queued to finished (s)", side, run("own_pod")[1])
    # This one has warm pods made, where there are any.
    run("one_pod")
    for _ in range(3):
        rest()
        figures.add("One pod task of the default shape, queued to finished (s)", side, run("one_pod")[1])
    for name, dag in {"Chain of five pod tasks (s)": "pod_chain", "20 pod tasks (s)": "many_pods"}.items():
        rest()
        figures.add(name, side, run(dag)[1])
