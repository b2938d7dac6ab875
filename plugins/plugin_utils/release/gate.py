"""Judges what the image found in the DAGs against the cluster that is to run them."""

from collections.abc import Iterable, Iterator

from ....images.runtime.src.airflow_hybrid.contract.release import lacking
from ..contract import Json, settings
from ..plan.topology import Plan, queue_images, serving
from .record import Worker

PORT = "ruff check --select AIR3 --preview --fix --unsafe-fixes"
NO_REPORT: Json = {"schema": None, "dags": {}, "queues": {}, "errors": [], "unparsed": []}


def problems(report: Json, plan: Plan | None) -> Iterator[str]:
    """Without a plan, as for a bake that knows no cluster, only the imports are judged."""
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
    if plan:
        yield from _unserved(report, plan)
        yield from _unmet(report, plan)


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


def _unmet(report: Json, plan: Plan) -> Iterator[str]:
    for need in report.get("needs", []):
        task, queue = f'{_place(need["file"], need["line"])}: task "{need["task"]}"', need["queue"]
        workers = serving(plan).get(queue, [])
        if need["image"] and workers and queue_images(plan).get(queue) != need["image"]:
            yield f"{task} {lacking(need['image'], queue)}"
        if need["docker"] and not (workers and all(map(_has_docker, workers))):
            yield (
                f"{task} needs the Docker of the machine where it runs.\n  Give it a queue whose workers all have "
                "airflow_worker_docker: true, or a docker_url of another machine, or use KubernetesPodOperator."
            )


def _has_docker(worker: Worker) -> bool:
    """The team may also have led it to one in a way of their own."""
    ways = str([worker.get("mounts"), worker.get("pod"), list(worker.get("env", {}))])
    return worker.get("docker", False) or "docker.sock" in ways or "DOCKER_HOST" in ways


def _unserved(report: Json, plan: Plan) -> Iterator[str]:
    served = set(serving(plan))
    served |= {settings.POD_QUEUE} if plan["kubernetes"] else set()
    for queue, uses in report["queues"].items():
        for file, use in uses.items():
            task = f'{_place(file, use["line"])}: task "{use["task"]}"'
            if queue == settings.POD_QUEUE and not plan["kubernetes"]:
                yield f"{task} runs in a pod, and there is no cluster.\n  Set airflow_kubeconfig, or use a worker."
            elif queue not in served and settings.CELERY in plan["executors"]:
                yield (
                    f'{task} uses the queue "{queue}", which no worker serves. Served: {", ".join(sorted(served))}.\n'
                    "  Add it to a worker's airflow_worker_queues, or use another."
                )


def removed_tasks(old: Json, new: Json) -> dict[str, list[str]]:
    """A file that the gate could not parse may well keep its tasks."""
    unknown = {file["file"] for file in new["unparsed"]}
    removed = {
        name: sorted(set(dag["tasks"]) - set(new["dags"].get(name, {}).get("tasks", [])))
        for name, dag in old["dags"].items()
        if dag["file"] not in unknown and new["schema"]
    }
    return {name: tasks for name, tasks in removed.items() if tasks}
