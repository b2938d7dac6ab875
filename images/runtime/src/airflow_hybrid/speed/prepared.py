"""PostgreSQL spends a third of its time on planning how to find a task by its id. A prepared statement is planned once.

That needs a direct connection, or a PgBouncer that prepares each statement on whichever server connection it picks.
"""

import re
import sys
import uuid
from functools import lru_cache
from typing import Any

import psycopg
from psycopg._preparing import PrepareManager
from sqlalchemy import Engine, Pool, event

from ..db import database

BY_ID = re.compile(r"WHERE (task_instance\.id|task_reschedule\.ti_id) = %\(|^INSERT INTO (log|rtif_v2|xcom_v2) ")
ONLY_WHEN_ASKED = sys.maxsize


class _OneByOne(PrepareManager):
    """After a rollback psycopg sends DEALLOCATE ALL, which through PgBouncer would hit other clients' statements."""

    def clear(self) -> bool:
        self._to_flush.extend(names := list(self._names.values()))
        self._counts.clear()
        self._names.clear()
        return bool(names)


def keeps_statements(connection: Any) -> bool:
    name = f"probe_{uuid.uuid4().hex}"
    with connection.transaction():
        connection.pgconn.prepare(name.encode(), probe := b"SELECT 'airflow_hybrid probe'")
        known = connection.execute("SELECT name FROM pg_prepared_statements WHERE statement = %s", [probe.decode()])
        names = [it for (it,) in known]
        if name not in names:
            return any(it.startswith("PGBOUNCER_") for it in names)
        connection.execute(f"DEALLOCATE {name}")
        return database.is_direct(connection)


def _on_connect(connection: Any, _: object) -> None:
    if isinstance(connection, psycopg.Connection) and keeps_statements(connection):
        connection._prepared = _OneByOne()
        connection.prepare_threshold = ONLY_WHEN_ASKED


@lru_cache(1000)
def is_by_id(statement: str) -> bool:
    """PostgreSQL would use one plan for all values. For a search, that can be a hundred times as slow."""
    return bool(BY_ID.search(statement)) and " LIMIT " not in statement


def install(_: str) -> None:
    # PgBouncer knows a statement by its text, and one from before a migration would fail on a column's new type.
    schema = f" /* {database.schema()} */"

    def execute(cursor: Any, statement: str, parameters: Any, _: object) -> bool:
        if prepares := isinstance(cursor, psycopg.Cursor) and is_by_id(statement):
            cursor.execute(statement + schema, parameters, prepare=True)
        return prepares

    event.listen(Engine, "do_execute", execute)
    event.listen(Pool, "connect", _on_connect)
