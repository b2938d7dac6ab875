"""What parsed DAGs need of a cluster, and what is wrong with them. contract/verdict.py judges this report."""

import ast
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ...contract.settings import KUBERNETES, POD_QUEUE, Json
from . import unfit

# These say nothing about the file: before a first deploy, no Variable or Connection exists.
NOT_STORED = re.compile(r"VARIABLE_NOT_FOUND|Variable .* does not exist|The conn_id .* isn't defined")
AIRFLOW_2 = re.compile(
    r"No module named 'airflow\.(?!providers)|cannot import name '\w+' from 'airflow"
    r"|\b(schedule_interval|timetable|concurrency|default_view|orientation|provide_context|task_concurrency)'"
)


# The whole traceback, so that it reaches from the DAG file to the fault.
TRACEBACKS = {
    "AIRFLOW__CORE__DAGBAG_IMPORT_ERROR_TRACEBACKS": "True",
    "AIRFLOW__CORE__DAGBAG_IMPORT_ERROR_TRACEBACK_DEPTH": "1000",
}


def empty() -> Json:
    return {"dags": {}, "queues": {}, "needs": [], "pools": {}, "errors": [], "unparsed": []}


def error(file: str, cause: str, **more: object) -> Json:
    return {"file": file, "line": None, "cause": cause, "airflow_2": False, **more}


def merged(reports: Iterable[Json]) -> Json:
    """Of files that were parsed apart."""
    whole = empty()
    for report in reports:
        for name, dag in report["dags"].items():
            if (first := whole["dags"].setdefault(name, dag)) is not dag:
                clash = f'The DAG id "{name}" is also in {first["file"]}.'
                whole["errors"].append(error(dag["file"], clash, fix="Rename one, or remove it."))
        for queue, uses in report["queues"].items():
            whole["queues"].setdefault(queue, {}).update(uses)
        whole["pools"] = report["pools"] | whole["pools"]
        for name in ("needs", "errors", "unparsed"):
            whole[name] += report[name]
    return whole


class Findings:
    def __init__(self, folder: Path, shown_as: str = "dags") -> None:
        self._folder, self._shown_as = folder, shown_as
        self.report = empty()

    def note(self, dags: Iterable[Any], import_errors: dict[str, str], *, reads_back: bool = True) -> None:
        for file, trace in import_errors.items():
            problem = self._problem(self.shown(file), trace)
            self.report["unparsed" if NOT_STORED.search(problem["cause"]) else "errors"].append(problem)
        for dag in dags:
            self.report["dags"][dag.dag_id] = {"file": self.shown(dag.fileloc), "tasks": sorted(dag.task_ids)}
            if reads_back:
                self._read_back(dag)
            for task in (task for task in dag.tasks if task.task_type != "EmptyOperator"):
                self._note_task(dag, task)

    def shown(self, file: str) -> str:
        path = self._folder / file
        return str(self._shown_as / path.relative_to(self._folder) if path.is_relative_to(self._folder) else path)

    def _read_back(self, dag: Any) -> None:
        """The DAG processor stores a DAG as JSON, and the scheduler reads it back."""
        from airflow.serialization.serialized_objects import DagSerialization

        try:
            DagSerialization.from_dict(DagSerialization.to_dict(dag))
        except Exception as cause:  # noqa: BLE001  It is the user's DAG.
            why = f'The DAG "{dag.dag_id}" cannot be stored: {cause}'
            self.report["errors"].append(error(self.shown(dag.fileloc), why))

    def _problem(self, file: str, trace: str) -> Json:
        """The innermost line of the user's own code, and the exception that ends the traceback."""
        frames = list(re.finditer(r'^  File "([^"]+)", line (\d+).*\n(?:    .*\n)*', trace, re.MULTILINE))
        cause = (trace[frames[-1].end() :] if frames else trace).strip()
        own = [frame for frame in frames if Path(frame[1]).is_relative_to(self._folder)]
        line = int(own[-1][2]) if own else None
        if own and self.shown(own[-1][1]) != file:
            cause = f"{cause} (in {self.shown(own[-1][1])}:{line})"
            line = int(own[0][2])
        return {"file": file, "line": line, "cause": cause, "airflow_2": bool(AIRFLOW_2.search(cause))}

    def _note_task(self, dag: Any, task: Any) -> None:
        """Of each queue, need and fault, keep the first in each file. A pod task counts as using the pod queue."""
        report = self.report
        queue = POD_QUEUE if KUBERNETES in (task.executor or "") else task.queue
        file = self.shown(dag.fileloc)

        def use(*texts: str) -> Json:
            return {"task": task.task_id, "line": _line(dag.fileloc, set(texts))}

        if file not in (uses := report["queues"].setdefault(queue, {})):
            uses[file] = use(queue, task.executor or queue)
        if task.pool not in {"default_pool", *report["pools"]}:
            report["pools"][task.pool] = {"file": file} | use(task.pool)
        extra = queue != POD_QUEUE and (task.executor_config or {}).get("extra_image")
        need = {"file": file, "queue": queue, "image": extra or None, "docker": unfit.needs_docker(task)}
        if (need["image"] or need["docker"]) and not any(need.items() <= it.items() for it in report["needs"]):
            report["needs"].append(need | use(extra or task.task_id))
        for word, why, fix in unfit.reasons(task):
            if not any(it["file"] == file and it["cause"].endswith(why) for it in report["errors"]):
                cause = f'task "{task.task_id}" {why}'
                report["errors"].append({"file": file, "line": _line(dag.fileloc, {word}), "cause": cause, "fix": fix})


def _line(file: str, texts: set[str]) -> int | None:
    """Airflow keeps no line for a task, so look for where the file has one of these texts or arguments."""
    if not (file.endswith(".py") and Path(file).is_file()):
        return None
    nodes = ast.walk(ast.parse(Path(file).read_bytes()))
    lines = (
        node.lineno
        for node in nodes
        if (isinstance(node, ast.Constant) and node.value in texts)
        or (isinstance(node, ast.keyword) and node.arg in texts)
    )
    return min(lines, default=None)
