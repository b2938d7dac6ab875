"""The same work as in speed.py, with everything in Kubernetes."""

import secrets
from functools import partial
from pathlib import Path

from lab.machine import step
from tests.support import chart
from tests.support.hosts import NODE_ADDRESS, on_loopback

from .cluster import HERE, Cluster, connect, result_backend, timed
from .figures import ROUNDS, Figures
from .speed import in_pods, on_workers


def measure(folder: Path, figures: Figures) -> None:
    # The hosts bring the registry.
    (hosts := Cluster(folder)).deploy()
    for number in range(ROUNDS):
        for side in ("ours", "baseline"):
            (place := folder.parent / f"{side}{number}").mkdir()
            _turn(place, hosts.team.dags, figures, side)


def _turn(folder: Path, dags: Path, figures: Figures, side: str) -> None:
    password, values, plugins = secrets.token_hex(16), {}, {}
    if side == "baseline":
        results = result_backend("bench-database.bench.svc", password)
        values = {"speedHooksOff": ["all"], "env": {"STOCK_RESULT_BACKEND": results}}
        plugins = {"airflow_plugins_dir": str(HERE / "stock")}
    workers = {"sets": {"default": {"replicas": 1, "concurrency": 16}}}
    with step(f"Baking {side} for the chart"):
        release = chart.Release("bench", "bench", folder, chart.bake(folder, dags=dags, **plugins) | values)
    release.values |= {"workers": workers, "secrets": release.give_secret("bench", database=password)}
    try:
        with step(f"Installing {side}"):
            release.with_values("install", "--wait", "--wait-for-jobs").succeeds()
        with (
            release.forwarded(dags, but={"empty_tasks.py"}) as airflow,
            on_loopback(NODE_ADDRESS, release.address("database")) as address,
            connect(address, password) as database,
        ):
            on_workers(run := partial(timed, airflow, database), figures, side, ("k8s1",))
            in_pods(run, figures, side, release.cluster)
    finally:
        release.remove()
