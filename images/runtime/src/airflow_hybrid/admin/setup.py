"""For the chart: do what the database still lacks, then let the components start. It keeps its record there."""

import hashlib
import time
from typing import Any

from .. import database, health, settings, versions
from ..limits import limits
from ..settings import Json

LOCK = 0x48594252


def run(*, scaler: str, objects: Json, dump: bool = False) -> Json:
    """`scaler` is the role that may count waiting tasks, if there is one. The bundled database can `dump` itself."""
    health.await_services(settings.load())
    with database.metadata() as connection:
        connection.execute("SELECT pg_advisory_lock(%s)", [LOCK])
        if not database.has_its_key(connection):
            return {"problems": [database.WRONG_KEY]}
        done = database.notes(connection)
        if versions.is_older(database.schema(), done.get("schema")):
            return {"problems": [versions.refusal(database.schema(), done["schema"])]}
        # Set only when they change, so that what someone changed in the UI stays.
        admin = hashlib.scrypt(settings.read_secret("admin").encode(), salt=b"admin", n=1 << 14, r=8, p=1).hex()
        pool = str(limits(**settings.load()["capacity"])["default_pool"])
        wanted = {"admin": admin, "pool_slots": pool, "schema": database.schema()}
        if lacking := {name for name in wanted if done.get(name) != wanted[name]}:
            from . import prepare

            if dump and "schema" in lacking and "schema" in done:
                _await_dump(connection)
            print(f"Preparing: {', '.join(sorted(lacking))}")
            slots = int(pool) if "pool_slots" in lacking else None
            prepare.run(schema="schema" in lacking, admin="admin" in lacking, pool_slots=slots)
        if scaler:
            connection.execute(f"GRANT SELECT (state, queue, executor) ON task_instance TO {scaler}")
        synced: Json = {"changes": [], "problems": []}
        if any(objects["wanted"].values()) or objects.get("pod_operator") or "objects" in done:
            from . import sync

            synced = sync.run(**objects)
            print(*synced["changes"], sep="\n")
        # The schema is last: it is what the components wait for.
        for name, value in ({"fernet": database.fernet().encrypt(b"sample").decode()} | wanted).items():
            database.note(connection, name, value)
    return {"problems": synced["problems"]}


def _await_dump(connection: Any) -> None:
    print("Waiting for the database pod's container nightly to make a dump")
    database.note(connection, "dump", "wanted")
    while "dump" in database.notes(connection):
        time.sleep(1)
