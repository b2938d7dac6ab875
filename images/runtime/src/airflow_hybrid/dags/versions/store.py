"""The versions in the metadata database. Each file's content is stored once, however many versions have it."""

import json
import time
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import psycopg

from ...contract import dag_versions, settings
from ...contract.dag_versions import Manifest
from ...contract.settings import Json
from ...db import database
from .copies import Unknown

NOTES, VERSIONS, FILES = "airflow_hybrid_dags", "airflow_hybrid_dag_versions", "airflow_hybrid_dag_files"
PART_BYTES = 2 << 20
KEPT_RELEASES = 10
# A version that was sent this many seconds ago may still be on its way to the gate.
YOUNG = 3600


class Store:
    """For one thread. Its notes are `live`, and the `wanted` and `answer` that admin/dags.py describes."""

    def __init__(self) -> None:
        self._connection: Any = None
        self._exists = False

    def execute(self, statement: str, *parameters: object) -> Any:
        try:
            self._connection = self._connection or database.metadata()
            return self._connection.execute(statement, parameters or None)
        except database.Error:
            self._connection, self._exists = None, False
            raise

    def exists(self) -> bool:
        if not self._exists:
            self.execute("SELECT 1")
            self._exists = database.has_table(self._connection, NOTES)
        return self._exists

    def create(self) -> None:
        if not self.exists():
            is_postgresql = isinstance(self._connection, psycopg.Connection)
            text, binary = ("text", "bytea") if is_postgresql else ("longtext", "longblob")
            times = "sent double precision NOT NULL, released double precision NOT NULL"
            for table in (
                f"{FILES} (sha256 varchar(64), part integer, content {binary} NOT NULL, PRIMARY KEY (sha256, part))",
                f"{VERSIONS} (id varchar(16) PRIMARY KEY, manifest {text} NOT NULL, {times})",
                f'{NOTES} ("key" varchar(100) PRIMARY KEY, value {text} NOT NULL)',
            ):
                self.execute(f"CREATE TABLE IF NOT EXISTS {table}")

    def get(self, key: str) -> Json:
        row = self.exists() and self.execute(f'SELECT value FROM {NOTES} WHERE "key" = %s', key).fetchone()
        return dict(json.loads(row[0])) if row else {}

    def put(self, key: str, value: Json) -> None:
        self.create()
        self.execute("SELECT 1")
        database.put(self._connection, NOTES, key, json.dumps(value))

    def swap(self, key: str, old: Json, new: Json) -> bool:
        """Unless someone else has changed the note since it was `old`."""
        if not old:
            self.create()
            self._insert(NOTES, key, "{}")
        change = f'UPDATE {NOTES} SET value = %s WHERE "key" = %s AND value = %s'
        return bool(self.execute(change, json.dumps(new), key, json.dumps(old)).rowcount)

    def withdraw(self, request: Json) -> None:
        """Unless another has taken its place."""
        self.execute(f'DELETE FROM {NOTES} WHERE "key" = %s AND value = %s', "wanted", json.dumps(request))

    def live(self) -> str | None:
        return dag_versions.id_in(self.get("live").get("version"))

    def manifest(self, version_id: str) -> Manifest:
        if not (row := self.execute(f"SELECT manifest FROM {VERSIONS} WHERE id = %s", version_id).fetchone()):
            raise Unknown(version_id)
        return dict(json.loads(row[0]))

    def contents(self, version_id: str, files: Manifest) -> Iterator[Iterator[bytes]]:
        for entry in files.values():
            parts = range(_parts(entry["size"]))
            yield map(partial(self._part, version_id, entry["sha256"]), parts)

    def _part(self, version_id: str, sha256: str, part: int) -> bytes:
        query = f"SELECT content FROM {FILES} WHERE sha256 = %s AND part = %s"
        if not (row := self.execute(query, sha256, part).fetchone()):
            raise Unknown(version_id)
        return bytes(row[0])

    def announce(self, files: Manifest) -> str:
        """Before its files are sent, so that no sweep takes them. Returns the id."""
        self.create()
        version_id = dag_versions.identify(files)
        if not self.execute(f"UPDATE {VERSIONS} SET sent = %s WHERE id = %s", time.time(), version_id).rowcount:
            self._insert(VERSIONS, version_id, json.dumps(files), time.time(), 0)
        return version_id

    def lacking(self, files: Manifest) -> list[str]:
        """One path for each content that is not there, or not whole."""
        stored = dict(self.execute(f"SELECT sha256, count(*) FROM {FILES} GROUP BY sha256"))
        paths = {it["sha256"]: path for path, it in files.items() if stored.get(it["sha256"], 0) < _parts(it["size"])}
        return list(paths.values())

    def add(self, sha256: str, content: Any) -> None:
        for part, data in zip(count(), iter(partial(content.read, PART_BYTES), b"")):
            self._insert(FILES, sha256, part, data)

    def add_baked(self) -> str:
        """This image's own DAGs. Returns the id."""
        files = scan(settings.BAKED_DAGS)
        version_id = self.announce(files)
        for path in self.lacking(files):
            with (settings.BAKED_DAGS / path).open("rb") as content:
                self.add(files[path]["sha256"], content)
        return version_id

    def _insert(self, table: str, *row: object) -> None:
        """Unless it is there."""
        into = f"INTO {table} VALUES ({', '.join(['%s'] * len(row))})"
        is_postgresql = isinstance(self._connection, psycopg.Connection)
        self.execute(f"INSERT {into} ON CONFLICT DO NOTHING" if is_postgresql else f"INSERT IGNORE {into}", *row)

    def sweep(self) -> None:
        """Keeps what a run or the UI names, and the last releases, for a rollback."""
        named = " UNION ".join(f"SELECT bundle_version FROM {table}" for table in ("dag_run", "dag_version"))
        kept = {self.live(), *(dag_versions.id_in(version) for (version,) in self.execute(named))}
        listed = self.execute(f"SELECT id, sent, released FROM {VERSIONS} ORDER BY released DESC").fetchall()
        kept |= {version_id for version_id, _, released in listed[:KEPT_RELEASES] if released}
        old = time.time() - YOUNG
        if not (stale := [version_id for version_id, sent, _ in listed if version_id not in kept and sent < old]):
            return
        unused = set(self._hashes(stale))
        for version_id in stale:
            self.execute(f"DELETE FROM {VERSIONS} WHERE id = %s AND sent < %s", version_id, old)
        unused.difference_update(self._hashes(it for (it,) in self.execute(f"SELECT id FROM {VERSIONS}").fetchall()))
        for sha256 in unused:
            self.execute(f"DELETE FROM {FILES} WHERE sha256 = %s", sha256)

    def _hashes(self, ids: Iterable[str]) -> Iterator[str]:
        return (entry["sha256"] for version_id in ids for entry in self.manifest(version_id).values())


def scan(folder: Path) -> Manifest:
    return dag_versions.manifest({str(it.relative_to(folder)): it for it in folder.rglob("*") if it.is_file()})


def _parts(size: int) -> int:
    return -(-size // PART_BYTES)
