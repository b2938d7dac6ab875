"""Drives Airflow's DAG processor, a step at a time, through an outage of Git and a clash of DAG ids."""

import json
import os
import shutil
import time
from pathlib import Path

import git_server
from airflow_hybrid.contract import settings

server = git_server.Server()
CONFIG = {"hybrid": {"git_dags": {"git": {"url": server.url, "connection": "git"}}, "longest_outage": 8}}
settings.PARSE_LOGS = Path("parses").absolute()
settings.load = lambda: {"config": CONFIG}
LOCAL = {"classpath": "airflow.dag_processing.bundles.local.LocalDagBundle", "kwargs": {"path": "baked"}}
BUNDLES = [
    {"name": "baked", **LOCAL},
    {"name": "git", "classpath": "airflow_hybrid.dags.bundles.git.Bundle", "kwargs": {}},
]
os.environ["AIRFLOW__DAG_PROCESSOR__DAG_BUNDLE_CONFIG_LIST"] = json.dumps(BUNDLES)
os.environ["AIRFLOW_CONN_GIT"] = json.dumps({"conn_type": "git", "login": "reader", "password": "password"})

from airflow import models  # noqa: E402
from airflow import settings as airflow_settings  # noqa: E402
from airflow.callbacks.callback_requests import DagCallbackRequest  # noqa: E402
from airflow.dag_processing import manager  # noqa: E402
from airflow.dag_processing.bundles.manager import DagBundlesManager  # noqa: E402
from airflow.models.dag import DagModel  # noqa: E402
from airflow.models.db_callback_request import DbCallbackRequest  # noqa: E402
from airflow.models.errors import ParseImportError  # noqa: E402
from airflow.sdk import DAG  # noqa: E402
from airflow.serialization.serialized_objects import LazyDeserializedDAG  # noqa: E402
from airflow.utils.session import create_session  # noqa: E402
from airflow_hybrid.dags import processor as dag_processor  # noqa: E402
from airflow_hybrid.dags.bundles import git as git_bundle  # noqa: E402
from airflow_hybrid.dags.bundles import silent_servers  # noqa: E402
from sqlalchemy import select  # noqa: E402


def timed(step, *arguments):
    began = time.monotonic()
    try:
        step(*arguments)
    except git_bundle.UNREACHABLE:
        return {"failed": True, "seconds": time.monotonic() - began}
    return {"failed": False, "seconds": time.monotonic() - began}


def callback(commit):
    return DagCallbackRequest(filepath="dag.py", dag_id="d", run_id="r", bundle_name="git", bundle_version=commit)


def to_run(processor):
    return [file.absolute_path.read_text() for file in processor._callback_to_execute]


def outage():
    processor, tracking = manager.DagFileProcessorManager(max_runs=1), git_bundle.Bundle(name="git")
    processor._dag_bundles = [tracking]
    fetch_callbacks = getattr(processor, "fetch_callbacks", None) or processor._fetch_callbacks
    first, _ = server.push("first"), server.push("second")
    with create_session() as session:
        session.add(DbCallbackRequest(priority_weight=1, callback=callback(first)))
    seen = {"taken_before_a_clone": len(fetch_callbacks())}
    tracking.initialize()

    server.state = "refusing"
    (request,) = fetch_callbacks()
    seen["callback"] = timed(processor._add_callback_to_queue, request)
    seen["unknown_commit"] = timed(processor._add_callback_to_queue, callback("1" * 40))
    seen["to_run"] = to_run(processor)

    def after_a_push(text):
        server.state = "up"
        server.push(text)
        silent_servers.resting.clear()
        tracking.refresh()
        return (tracking.offer().tree / "dag.py").read_text()

    seen["after"] = after_a_push("third")
    shutil.rmtree(tracking.bare_repo_path)
    seen["after_a_lost_clone"] = after_a_push("fourth")

    (pinned := git_bundle.Bundle(name="git", version=server.push("fifth"))).initialize()
    seen["not_yet_fetched"] = (pinned.path / "dag.py").read_text()

    server.state, silent_servers.ANSWER_SECONDS = "silent", 0.5
    seen["silent"] = timed(tracking.refresh)
    server.requests = 0
    seen["silent_again"] = timed(tracking.refresh) | {"requests": server.requests}
    return seen


def parsed(bundle, *dag_ids, error=None):
    """Returns each DAG's bundle, and the import errors."""
    dags = [DAG(dag_id, schedule=None) for dag_id in dag_ids]
    for dag in dags:
        dag.fileloc, dag.relative_fileloc = __file__, "dag.py"
    with create_session() as session:
        manager.update_dag_parsing_results_in_db(
            bundle_name=bundle,
            bundle_version=None,
            dags=[LazyDeserializedDAG.from_dag(dag) for dag in dags],
            import_errors={(bundle, "dag.py"): error} if error else {},
            parse_duration=1,
            warnings=set(),
            session=session,
            files_parsed={(bundle, "dag.py")},
        )
    with create_session() as session:
        owners = dict(session.execute(select(DagModel.dag_id, DagModel.bundle_name)).all())
        errors = dict(session.execute(select(ParseImportError.bundle_name, ParseImportError.stacktrace)).all())
    return {"owners": owners, "errors": errors}


def clash():
    parsed("baked", "etl")
    seen = {"pushed": parsed("git", "etl", "other")}
    parsed("baked", error="SyntaxError")
    seen["while_the_owner_is_broken"] = parsed("git", "etl", "other")
    parsed("baked", "etl")
    with create_session() as session:
        DagModel.deactivate_deleted_dags("baked", [], session=session)
    seen["moved"] = parsed("git", "etl", "other")
    return seen


def observe():
    Path("baked").mkdir()
    models.import_all_models()
    models.base.Base.metadata.create_all(airflow_settings.engine)
    DagBundlesManager().sync_bundles_to_db()
    dag_processor.install()
    return {"outage": outage(), "clash": clash()}
