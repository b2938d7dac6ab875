"""Judges what a parse found in the DAGs against the cluster that is to run them."""

from collections.abc import Iterable, Iterator

from .release import lacking
from .settings import CELERY, KUBERNETES, POD_QUEUE, Json

PORT = "ruff check --select AIR3 --preview --fix --unsafe-fixes"


def problems(report: Json, cluster: Json | None) -> Iterator[str]:
    """`cluster` has `executors`, and in `queues` whether each one's workers all have `docker` and one extra `image`.

    Without it, as for a bake that knows no cluster, only the imports are judged.
    """
    for error in report["errors"]:
        fix = "Fix the file, or list it in .airflowignore."
        if "fix" in error:
            fix = error["fix"]
        elif error["file"] == "airflow_preload":
            fix = "Name a module of an installed package, and add that package to airflow_requirements."
        elif error["file"] == "airflow_requirements":
            fix = ""
        elif error["airflow_2"]:
            fix = f"This is Airflow 2 spelling. Port it with: {PORT} {error['file']}"
        yield f"{_place(error['file'], error['line'])}: {error['cause']}\n  {fix}".rstrip()
    if cluster:
        yield from _unserved(report, cluster)
        yield from _unmet(report, cluster["queues"])


def missing_pools(report: Json, wanted: Iterable[str]) -> list[str]:
    """`wanted` are those of the inventory. A task whose pool is missing waits for ever."""
    return [
        f'{_place(use["file"], use["line"])}: task "{use["task"]}" uses the pool "{name}", which does not exist.\n'
        "  Add it to airflow_pools."
        for name, use in report.get("pools", {}).items()
        if name not in {*wanted, *(report["stored_pools"] or ())}
    ]


def warnings(report: Json) -> list[str]:
    return [
        f"{_place(file['file'], file['line'])} needs a Variable or Connection that is not there, so it is unchecked."
        for file in report["unparsed"]
    ]


def _place(file: str, line: int | None) -> str:
    return f"{file}:{line}" if line else file


def _unmet(report: Json, queues: Json) -> Iterator[str]:
    for need in report.get("needs", []):
        task, queue = f'{_place(need["file"], need["line"])}: task "{need["task"]}"', need["queue"]
        workers = queues.get(queue)
        if need["image"] and workers and workers["image"] != need["image"]:
            yield f"{task} {lacking(need['image'], queue)}"
        if need["docker"] and not (workers and workers["docker"]):
            yield (
                f"{task} needs the Docker of the machine where it runs.\n  Give it a queue whose workers all have "
                "airflow_worker_docker: true, or a docker_url of another machine, or use KubernetesPodOperator."
            )


def _unserved(report: Json, cluster: Json) -> Iterator[str]:
    has_pods = KUBERNETES in cluster["executors"]
    served = {*cluster["queues"], *[POD_QUEUE] * has_pods}
    for queue, uses in report["queues"].items():
        for file, use in uses.items():
            task = f'{_place(file, use["line"])}: task "{use["task"]}"'
            if queue == POD_QUEUE and not has_pods:
                yield f"{task} runs in a pod, and there is no cluster.\n  Set airflow_kubeconfig, or use a worker."
            elif queue not in served and CELERY in cluster["executors"]:
                yield (
                    f'{task} uses the queue "{queue}", which no worker serves. Served: {", ".join(sorted(served))}.\n'
                    "  Add it to a worker's airflow_worker_queues, or use another."
                )
