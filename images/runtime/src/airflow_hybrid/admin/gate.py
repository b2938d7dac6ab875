"""Parse every DAG as a worker would, and report what the plan needs to judge a release."""

import ast
import faulthandler
import os
import re
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from ..contract import release, settings, speed_hooks
from ..contract.settings import DAGS, KUBERNETES, POD_QUEUE, Json
from ..db import database
from . import providers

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

    # Before any DAG, as on a worker, where the folder of DAGs is not yet on the path.
    unloadable = [
        {"file": "airflow_preload", "line": None, "cause": f"{name}: {error}", "airflow_2": False}
        for name in speed_hooks.names(settings.load()["config"], "preload")
        if (error := _import_error(name))
    ]
    if (pools := _stored_pools()) is not None:
        # This makes Variable.get and Connection.get ask the database themselves.
        os.environ["_AIRFLOW_PROCESS_CONTEXT"] = "server"
    _store_no_variable()
    bag = _parse()
    dags = {name: {"file": _relative(dag.fileloc), "tasks": sorted(dag.task_ids)} for name, dag in bag.dags.items()}
    report: Json = {
        "schema": database.schema(),
        "version_named": release.load()["version_named"],
        "extra_images": release.load()["extra_images"],
        "dags": dags,
        "queues": {},
        "needs": [],
        "pools": {},
        "stored_pools": pools,
        "errors": [
            {"file": f"plugins/{Path(file).name}", "line": None, "cause": cause, "airflow_2": False}
            for file, cause in plugins_manager.get_import_errors().items()
        ]
        + unloadable
        + providers.errors()
        + [{"file": "airflow_config", "line": None, "cause": cause, "fix": ""} for cause in _option_problems()],
        "unparsed": [],
    }
    for file, trace in bag.import_errors.items():
        problem = _problem(_relative(file), trace)
        report["unparsed" if NOT_STORED.search(problem["cause"]) else "errors"].append(problem)
    for dag in bag.dags.values():
        report["errors"] += _unstorable(dag)
        for task in (task for task in dag.tasks if task.task_type != "EmptyOperator"):
            _note_task(report, dag, task)
    return report


def _unstorable(dag: Any) -> list[Json]:
    """The DAG processor stores a DAG as JSON, and the scheduler reads it back."""
    from airflow.serialization.serialized_objects import DagSerialization

    try:
        DagSerialization.from_dict(DagSerialization.to_dict(dag))
    except Exception as error:  # noqa: BLE001  It is the user's DAG.
        cause = f'The DAG "{dag.dag_id}" cannot be stored: {error}'
        return [{"file": _relative(dag.fileloc), "line": None, "cause": cause, "airflow_2": False}]
    return []


def _option_problems() -> list[str]:
    from . import options

    return options.problems(settings.load()["options"])


def _import_error(module: str) -> str:
    try:
        import_module(module)
    except Exception as error:  # noqa: BLE001  It is the user's code.
        return repr(error)
    return ""


def _stored_pools() -> list[str] | None:
    """A release may be what mends the database, so the gate goes on without one."""
    if "database" in settings.load():
        with suppress(database.Error), database.metadata() as connection:
            return [name for (name,) in connection.execute("SELECT pool FROM slot_pool")]
    return None


def _store_no_variable() -> None:
    """Cosmos, for one, keeps a cache in Variables as it parses. The gate may have no database, and changes none."""
    from airflow import models, sdk

    for kind in (models.Variable, sdk.Variable):  # noqa: AIR311  DAGs use both.
        for name in filter(vars(kind).__contains__, ("set", "update", "delete")):
            setattr(kind, name, staticmethod(lambda *_, **__: None))


def _parse() -> Any:
    from airflow.configuration import conf
    from airflow.dag_processing.dagbag import BundleDagBag

    limit, parsing = conf.getint("dag_processor", "dag_file_processor_timeout"), True

    def give_time(event: str, arguments: Any) -> None:
        """Airflow's limit on an import cannot end a wait outside Python. The DAG processor has this second one."""
        if event == "exec" and parsing and getattr(arguments[0], "co_filename", "").startswith(f"{DAGS}/"):
            faulthandler.dump_traceback_later(limit, exit=True)

    sys.addaudithook(give_time)
    bag = BundleDagBag(dag_folder=DAGS, bundle_path=DAGS, bundle_name="dags-folder")
    parsing = False
    faulthandler.cancel_dump_traceback_later()
    return bag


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


def _note_task(report: Json, dag: Any, task: Any) -> None:
    """Of each queue, need and fault, keep the first in each file. A pod task counts as using the pod queue."""
    from . import unfit

    queue = POD_QUEUE if KUBERNETES in (task.executor or "") else task.queue
    file = _relative(dag.fileloc)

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
    if not Path(file).is_file():
        return None
    nodes = ast.walk(ast.parse(Path(file).read_bytes()))
    lines = (
        node.lineno
        for node in nodes
        if (isinstance(node, ast.Constant) and node.value in texts)
        or (isinstance(node, ast.keyword) and node.arg in texts)
    )
    return min(lines, default=None)
