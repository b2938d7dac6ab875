"""Try this container's login at each of the team's own services."""

import secrets
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from ..contract import settings
from ..contract.settings import Json
from ..db import database
from ..logs import store

RESTORE = "playbooks/restore.yml"


def run(*, services: list[str], data: str) -> Json:
    """`data` is what the metadata database should hold: `ours`, `none`, `adopted` or `any`."""
    present, problems = settings.load(), []
    checks: dict[str, Callable[[], Iterator[str] | None]] = {"logs": _logs}
    if "database" in present:
        checks["database"] = partial(_metadata, data)
    if "celery" in present:
        checks["broker"] = _broker
    for name in checks.keys() & services:
        variable = "airflow_log_bucket" if name == "logs" else f"airflow_{name}_url"
        try:
            problems += [f"{variable} {problem}" for problem in checks[name]() or ()]
        except Exception as error:  # noqa: BLE001  Each client has its own kinds, and each is a finding.
            problems.append(f"{variable} cannot be used: {' '.join(str(error).split())}")
    return {"problems": sorted(problems)}


def _rights(service: Json) -> Iterator[str]:
    with database.metadata() as connection:
        if settings.is_mysql(service):
            yield from _mysql(connection)
        elif not connection.execute("SELECT has_schema_privilege(current_schema(), 'CREATE')").fetchone()[0]:
            yield f"has a user that may not create tables. Make {service['user']} the owner of {service['name']}."


def _mysql(connection: Any) -> Iterator[str]:
    version, characters = connection.execute("SELECT version(), @@character_set_database").fetchone()
    if "MariaDB" in version or int(version.partition(".")[0]) < 8:
        yield f"is at {version}, and Airflow needs MySQL 8."
    if characters != "utf8mb4":
        yield f"has the character set {characters}, and needs utf8mb4."
    # Roles hide a user's rights from any query. Hosts try at once, so each has a table of its own.
    table = f"airflow_hybrid_try_{secrets.token_hex(4)}"
    connection.execute(f"CREATE TABLE {table} (id int PRIMARY KEY)")
    connection.execute(f"DROP TABLE {table}")


def _metadata(data: str) -> Iterator[str]:
    yield from _rights(settings.load()["database"])
    with database.metadata() as connection:
        has_tables = database.has_table(connection, "dag_run")
        if data == "ours" and not has_tables:
            yield f"has no Airflow tables, and this cluster has data. Name its database, or fill this with {RESTORE}."
        if data == "none" and has_tables and connection.execute("SELECT 1 FROM dag_run LIMIT 1").fetchone():
            yield (
                f"has runs that the control host knows nothing of. If that host was lost, run {RESTORE}. "
                "To take the database over, stop its Airflow, take a snapshot, and add -e airflow_force=database."
            )
        if data != "any" and not database.has_its_key(connection):
            yield "holds secrets that airflow_fernet_key does not decrypt."


def _broker() -> None:
    from airflow.providers.celery.executors.celery_executor_utils import app

    with app.connection_for_write() as connection:
        connection.connect()
        connection.channel()


def _logs() -> None:
    store.connect("log-writer").write("login-check", "0.0", 0, b"\n")
    if (settings.FOLDER / "log-reader").exists():
        for stream in store.connect("log-reader").streams("login-check"):
            list(stream)
