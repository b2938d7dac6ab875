"""Parse every DAG as a worker would, and report what the plan needs to judge a release."""

import faulthandler
import multiprocessing
import os
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from ..contract import dag_versions, release, settings, speed_hooks
from ..contract.settings import DAGS, RELEASED_BUNDLE, Json
from ..dags.gate import findings
from ..dags.versions import copies, pinning
from ..dags.versions.store import Store
from ..db import database
from . import identity, options, providers

UNFINISHED = """
SELECT DISTINCT r.bundle_version, r.dag_id FROM dag_run r JOIN dag d ON d.dag_id = r.dag_id
WHERE r.state IN ('queued', 'running') AND d.bundle_name = %s AND NOT d.is_stale AND NOT d.is_paused
"""


def run() -> Json:
    os.environ.update(findings.TRACEBACKS)
    from airflow import plugins_manager

    # Before any DAG, as on a worker, where the folder of DAGs is not yet on the path.
    errors = [
        findings.error("airflow_preload", f"{name}: {cause}")
        for name in speed_hooks.names(settings.load()["config"], "preload")
        if (cause := _import_error(name))
    ]
    if (pools := _stored_pools()) is not None:
        # This makes Variable.get and Connection.get ask the database themselves.
        os.environ["_AIRFLOW_PROCESS_CONTEXT"] = "server"
    _store_no_variable()
    image = identity.run()
    if pools is not None:
        errors += _of_unfinished_runs(image["baked"]["id"])
    bag = _parse(DAGS)
    (found := findings.Findings(DAGS)).note(bag.dags.values(), bag.import_errors)
    errors += [
        findings.error(f"plugins/{Path(it).name}", why) for it, why in plugins_manager.get_import_errors().items()
    ]
    errors += providers.errors()
    errors += [
        findings.error("airflow_config", cause, fix="")
        for cause in options.problems(settings.load().get("options", {}))
    ]
    return found.report | image | {"stored_pools": pools, "errors": errors + found.report["errors"]}


def _of_unfinished_runs(own: str) -> Iterator[Json]:
    """A run keeps its DAG files, and gets the new packages."""
    if (store := Store()).get("live").get("runtime") in {None, release.load()["id"]}:
        return
    running: dict[str, set[str]] = {}
    for version, dag_id in store.execute(UNFINISHED, RELEASED_BUNDLE).fetchall():
        if dag_versions.id_in(version) not in {None, own}:
            running.setdefault(version, set()).add(dag_id)
    for version, dag_ids in running.items():
        tree = copies.fetch(str(dag_versions.id_in(version)), store)
        files = [
            store.execute("SELECT relative_fileloc FROM dag WHERE dag_id = %s", it).fetchone()[0] for it in dag_ids
        ]
        # Each version has its own helpers, under the same names.
        with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
            errors = pool.submit(_errors_in, tree, sorted(set(files))).result()
        fix = f"Runs of that version ({version}) are unfinished. Let them end, mark them, or pause their DAG."
        yield from (it | {"fix": fix} for it in errors)


def _errors_in(tree: Path, files: list[str]) -> list[Json]:
    pinning.pin(tree)
    found = findings.Findings(tree, "earlier dags")
    for file in files:
        found.note((), _parse(tree, file).import_errors)
    return list(found.report["errors"])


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


def _parse(folder: Path, file: str = "") -> Any:
    from airflow.configuration import conf
    from airflow.dag_processing.dagbag import BundleDagBag

    limit, parsing = conf.getint("dag_processor", "dag_file_processor_timeout"), True

    def give_time(event: str, arguments: Any) -> None:
        """Airflow's limit on an import cannot end a wait outside Python. The DAG processor has this second one."""
        if event == "exec" and parsing and getattr(arguments[0], "co_filename", "").startswith(f"{folder}/"):
            faulthandler.dump_traceback_later(limit, exit=True)

    sys.addaudithook(give_time)
    bag = BundleDagBag(dag_folder=folder / file, bundle_path=folder, bundle_name=RELEASED_BUNDLE)
    parsing = False
    faulthandler.cancel_dump_traceback_later()
    return bag
