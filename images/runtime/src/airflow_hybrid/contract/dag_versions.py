"""A version of the DAG folder: the list of its files, the id that follows from it, and the name that people see."""

import hashlib
import json
import re
from collections.abc import Mapping
from pathlib import Path

from .settings import Json

Manifest = dict[str, Json]
"""By its path in the folder, each file's `sha256`, `size`, and whether it is `executable`."""


def manifest(files: Mapping[str, Path]) -> Manifest:
    return {name: _entry(file) for name, file in sorted(files.items())}


def _entry(file: Path) -> Json:
    with file.open("rb") as content:
        digest = hashlib.file_digest(content, "sha256").hexdigest()
        return {"sha256": digest, "size": content.tell(), "executable": bool(file.stat().st_mode & 0o100)}


def identify(files: Manifest) -> str:
    """Runs in the database hold these ids, so the method is fixed."""
    return hashlib.sha256(json.dumps(files, sort_keys=True).encode()).hexdigest()[:16]


def name(version_id: str, by: str, commit: str | None) -> str:
    """Airflow shows it as a run's bundle version, and also makes a file name of it."""
    who = re.sub(r"[^A-Za-z0-9@._+-]", "_", by)[:80]
    return f"{f'commit {commit}' if commit else 'released'} by {who}, files {version_id}"


def id_in(version: str | None) -> str | None:
    """None for a run that began before its DAG had versions, or while the DAG came from elsewhere."""
    found = re.search(r", files ([0-9a-f]{16})\Z", version or "")
    return found[1] if found else None
