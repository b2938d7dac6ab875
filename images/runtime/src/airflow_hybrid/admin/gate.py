"""Parse every DAG as a worker would, and report what the plan needs to judge a release."""

import ast
import os
import re
from importlib import import_module
from pathlib import Path
from typing import Any

from .. import database, settings, speed
from ..settings import DAGS, KUBERNETES, POD_QUEUE, Json

# These say nothing about the file: before a first deploy, no Variable or Connection exists.
NOT_STORED = re.compile(r"VARIABLE_NOT_FOUND|Variable .* does not exist|The conn_id .* isn't defined")
AIRFLOW_2 = re.compile(
    r"No module named 'airflow\.(?!providers)|cannot import name '\w+' from 'airflow"
    r"|\b(schedule_interval|timetable|concurrency|default_view|orientation|provide_context|task_concurrency)'"
)


def run() -> Json:
    # The whole traceback, so that it reaches from the DAG file to the fault.
    os.environ["AIRFLOW__CORE__DAGBAG_IMPORT_ERROR_TRACEBACKS"] = "True"
    os.environ["AIRFLOW__CORE__DAGBAG_IMPORT_ERROR_TRACEBACK_DEPTH"] = "1000"
    from airflow import plugins_manager
    from airflow.dag_processing.dagbag import BundleDagBag

    # Before any DAG, as on a worker, where the folder of DAGs is not yet on the path.
    unloadable = [
        {"file": "airflow_preload", "line": None, "cause": f"{name}: {error}", "airflow_2": False}
        for name in speed.names(settings.load()["config"], "preload")
        if (error := _import_error(name))
    ]
    if "database" in settings.load() and _database_answers():
        # This makes Variable.get and Connection.get ask the database themselves.
        os.environ["_AIRFLOW_PROCESS_CONTEXT"] = "server"
    bag = BundleDagBag(dag_folder=DAGS, bundle_path=DAGS, bundle_name="dags-folder")
    dags = {name: {"file": _relative(dag.fileloc), "tasks": sorted(dag.task_ids)} for name, dag in bag.dags.items()}
    report: Json = {
        "schema": database.schema(),
        "dags": dags,
        "queues": {},
        "errors": [
            {"file": f"plugins/{Path(file).name}", "line": None, "cause": cause, "airflow_2": False}
            for file, cause in plugins_manager.get_import_errors().items()
        ]
        + unloadable,
        "unparsed": [],
    }
    for file, trace in bag.import_errors.items():
        problem = _problem(_relative(file), trace)
        report["unparsed" if NOT_STORED.search(problem["cause"]) else "errors"].append(problem)
    for dag in bag.dags.values():
        for task in dag.tasks:
            _note_queue(report["queues"], dag, task)
    return report


def _import_error(module: str) -> str:
    try:
        import_module(module)
    except Exception as error:  # noqa: BLE001  It is the user's code.
        return repr(error)
    return ""


def _database_answers() -> bool:
    """A release may be what mends the database, so the gate goes on without one."""
    from airflow.utils import db
    from sqlalchemy.exc import SQLAlchemyError

    try:
        db.check()
    except SQLAlchemyError:
        return False
    return True


def _relative(file: str) -> str:
    return str((DAGS / file).relative_to(DAGS.parent))


def _problem(file: str, trace: str) -> Json:
    """The innermost line of the user's own code, and the exception that ends the traceback."""
    frames = list(re.finditer(r'^  File "([^"]+)", line (\d+).*\n(?:    .*\n)*', trace, re.MULTILINE))
    cause = (trace[frames[-1].end() :] if frames else trace).strip()
    own = [frame for frame in frames if Path(frame[1]).is_relative_to(DAGS)]
    line = int(own[-1][2]) if own else None
    if own and _relative(own[-1][1]) != file:
        cause = f"{cause} (in {_relative(own[-1][1])}:{line})"
        line = int(own[0][2])
    return {"file": file, "line": line, "cause": cause, "airflow_2": bool(AIRFLOW_2.search(cause))}


def _note_queue(queues: Json, dag: Any, task: Any) -> None:
    """Keep the first use of each queue in each file. A pod task counts as using the pod queue."""
    if task.task_type == "EmptyOperator":
        return
    in_pod = KUBERNETES in (task.executor or "")
    queue = POD_QUEUE if in_pod else task.queue
    file = _relative(dag.fileloc)
    uses = queues.setdefault(queue, {})
    if file not in uses:
        uses[file] = {"task": task.task_id, "line": _line(dag.fileloc, {queue, task.executor or queue})}


def _line(file: str, texts: set[str]) -> int | None:
    """Airflow keeps no line for a task, so look for where the file spells the queue or executor."""
    if not Path(file).is_file():
        return None
    nodes = ast.walk(ast.parse(Path(file).read_bytes()))
    return min((node.lineno for node in nodes if isinstance(node, ast.Constant) and node.value in texts), default=None)
