"""For the chart: do what the database still lacks, then let the components start. It keeps its record there."""

import hashlib

from ..contract import release, settings, versions
from ..contract.limits import limits
from ..contract.settings import Json
from ..dags.versions.store import Store
from ..db import database
from ..process import health
from . import options
from . import upgrade as upgrading

LOCK = 0x48594252
SCALER_READS = {
    "task_instance": "state, queue, executor",
    "callback": "id, type, state",
    "deadline": "callback_id, deadline_time",
}


def run(*, scaler: str, objects: Json, dump: bool = False) -> Json:
    """`scaler` is the role that may count waiting tasks, if there is one. The bundled database can `dump` itself."""
    if problems := options.problems(settings.load()["config"]):
        return {"problems": problems}
    health.await_services(settings.load())
    upgrade = settings.load()["upgrade"]
    with database.metadata() as connection:
        connection.execute("SELECT pg_advisory_lock(%s)", [LOCK])
        if not database.has_its_key(connection):
            return {"problems": [database.WRONG_KEY]}
        done, schema = database.notes(connection), database.schema()
        if refusal := versions.refusal(schema, done.get("schema"), named=release.load()["version_named"]):
            return {"problems": [refusal]}
        migrates = done.get("schema") != schema
        if migrates and "schema" in done:
            if problems := upgrading.begin(connection, seconds=upgrade["seconds"], dump=dump):
                return {"problems": problems}
            done = database.notes(connection)

        # Set only when they change, so that what someone changed in the UI stays.
        admin = hashlib.scrypt(settings.read_secret("admin").encode(), salt=b"admin", n=1 << 14, r=8, p=1).hex()
        pool = limits(**settings.load()["capacity"])["default_pool"]
        held, resizes = "held" in done, done.get("pool_slots") != str(pool)
        parts = {"admin": done.get("admin") != admin, "pool_slots": pool if resizes and not held else None}
        _prepare(parts | {"schema": migrates})
        for table, columns in SCALER_READS.items() if scaler else ():
            connection.execute(f"GRANT SELECT ({columns}) ON {table} TO {scaler}")
        # A pool that the values name would get its slots back, and so objects wait for the end of a hold.
        problems = [] if held else _sync(objects, done)
        Store().put(f"runtime of {upgrade['digest']}", {"id": release.load()["id"]})
        # The schema is last: it is what the components wait for.
        for name, value in {"fernet": database.fernet().encrypt(b"sample").decode(), "admin": admin}.items():
            database.note(connection, name, value)
        database.note(connection, "schema", schema)
        if held:
            digests = {upgrade["digest"], *release.load()["extra_images"].values()}
            upgrading.await_rollout(upgrade["release"], upgrade["namespace"], digests)
            _prepare({"pool_slots": pool})
            problems = _sync(objects, done)
        database.note(connection, "pool_slots", str(pool))
    return {"problems": problems}


def _prepare(parts: Json) -> None:
    if lacking := {name: value for name, value in parts.items() if value}:
        from . import prepare

        print(f"Preparing: {', '.join(sorted(lacking))}")
        prepare.run(**lacking)


def _sync(objects: Json, done: dict[str, str]) -> list[str]:
    if not (any(objects["wanted"].values()) or objects.get("pod_operator") or "objects" in done):
        return []
    from . import sync

    synced = sync.run(**objects)
    print(*synced["changes"], sep="\n")
    return list(synced["problems"])
