"""Holds what the image found in the DAGs against the plan, and against the release before."""

from collections.abc import Iterator

from ..contract import Json, verdict
from ..plan.topology import Plan, queues

NO_REPORT: Json = {"schema": None, "dags": {}, "queues": {}, "errors": [], "unparsed": []}


def problems(report: Json, plan: Plan | None) -> Iterator[str]:
    return verdict.problems(report, {"executors": plan["executors"], "queues": queues(plan)} if plan else None)


def removed_tasks(old: Json, new: Json) -> dict[str, list[str]]:
    """A file that the gate could not parse may well keep its tasks."""
    unknown = {file["file"] for file in new["unparsed"]}
    removed = {
        name: sorted(set(dag["tasks"]) - set(new["dags"].get(name, {}).get("tasks", [])))
        for name, dag in old["dags"].items()
        if dag["file"] not in unknown and new["schema"]
    }
    return {name: tasks for name, tasks in removed.items() if tasks}
