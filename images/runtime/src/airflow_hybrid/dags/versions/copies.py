"""A container's copies: a folder for each version, its manifest beside it, and the link `current` to one of them."""

import fcntl
import hashlib
import json
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Protocol

from ...contract import dag_versions
from ...contract.dag_versions import Manifest
from ...contract.settings import BAKED_DAGS, DAG_COPIES, Json

CURRENT = DAG_COPIES / "current"
# A callback of the DAG processor holds no lock on its version while it waits for its turn.
SPARED_SECONDS = 600


class Unknown(Exception):
    def __str__(self) -> str:
        return f"The database does not have the version {self.args[0]} of the DAG folder."


class Source(Protocol):
    def live(self) -> str | None: ...
    def manifest(self, version_id: str) -> Manifest: ...
    def contents(self, version_id: str, files: Manifest) -> Iterator[Iterator[bytes]]: ...


@cache
def baked() -> Json:
    """The image's own DAGs: their `id` and `files`, and `by` whom they were baked from which `commit`."""
    return dict(json.loads(BAKED_DAGS.with_suffix(".json").read_bytes()))


def is_ours() -> bool:
    """Where tasks run side by side, the copies are mounted read-only, and keeper.py writes them."""
    return os.access(DAG_COPIES, os.W_OK)


def begin() -> None:
    DAG_COPIES.mkdir(exist_ok=True)
    if is_ours() and not CURRENT.exists():
        point(CURRENT, BAKED_DAGS)


def drop_other_images() -> None:
    """On a host the copies outlive an image, and a link to the baked DAGs would then lead to another version."""
    for tree in DAG_COPIES.glob("[0-9a-f]*"):
        if tree.is_symlink() and tree.name != baked()["id"]:
            tree.unlink()
            tree.with_suffix(".json").unlink(missing_ok=True)


def current() -> str:
    return CURRENT.readlink().name


def point(link: Path, tree: Path) -> None:
    draft = link.with_name(f".{link.name}-{os.urandom(8).hex()}")
    draft.symlink_to(tree)
    draft.replace(link)


@contextmanager
def _locked(folder: Path, how: int) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, how)
        yield
    finally:
        # Closing it would not do, if another thread has forked meanwhile.
        fcntl.flock(descriptor, fcntl.LOCK_UN)
        os.close(descriptor)


def manifest(version_id: str) -> Manifest:
    return dict(json.loads((DAG_COPIES / f"{version_id}.json").read_bytes()))


def fetch(version_id: str, source: Source) -> Path:
    """Only what no other copy has comes from the source."""
    tree, listing = DAG_COPIES / version_id, DAG_COPIES / f"{version_id}.json"
    with _locked(DAG_COPIES, fcntl.LOCK_EX):
        if not tree.exists():
            is_baked = version_id == baked()["id"]
            files = baked()["files"] if is_baked else source.manifest(version_id)
            if dag_versions.identify(files) != version_id:
                raise OSError(f"The list of files of the version {version_id} is damaged.")
            listing.write_text(json.dumps(files))
            if is_baked:
                tree.symlink_to(BAKED_DAGS)
            else:
                _assemble(version_id, files, source).rename(tree)
            _sweep()
        listing.touch()
    return tree


def _assemble(version_id: str, files: Manifest, source: Source) -> Path:
    # A fetch that failed has left it. Its files may be hard links into other copies, so none may be written over.
    if (draft := DAG_COPIES / ".draft").exists():
        shutil.rmtree(draft)
    for folder in {draft, *((draft / path).parent for path in files)}:
        folder.mkdir(parents=True, exist_ok=True)
    known = {(it["sha256"], it["executable"]): BAKED_DAGS / path for path, it in baked()["files"].items()}
    for tree in _trees():
        known |= {(it["sha256"], it["executable"]): tree / path for path, it in manifest(tree.name).items()}
    lacking = {}
    for path, entry in files.items():
        if not (twin := known.get((entry["sha256"], entry["executable"]))):
            lacking[path] = entry
        elif twin.is_relative_to(BAKED_DAGS):
            shutil.copy(twin, draft / path)
        else:
            os.link(twin, draft / path)
    for (path, entry), pieces in zip(lacking.items(), source.contents(version_id, lacking), strict=True):
        digest = hashlib.sha256()
        with (draft / path).open("wb") as file:
            for piece in pieces:
                digest.update(piece)
                file.write(piece)
            os.fchmod(file.fileno(), 0o755 if entry["executable"] else 0o644)
        if digest.hexdigest() != entry["sha256"]:
            raise OSError(f"{path} of the version {version_id} arrived damaged.")
    return draft


def _trees() -> list[Path]:
    return [tree for tree in DAG_COPIES.glob("[0-9a-f]*") if tree.is_dir() and not tree.is_symlink()]


def _sweep() -> None:
    """A task holds a shared lock on its version."""
    for tree in _trees():
        listing = tree.with_suffix(".json")
        if tree.name != current() and listing.stat().st_mtime < time.time() - SPARED_SECONDS:
            with suppress(BlockingIOError), _locked(tree, fcntl.LOCK_EX | fcntl.LOCK_NB):
                shutil.rmtree(tree.rename(DAG_COPIES / f".gone-{os.urandom(8).hex()}"))
                listing.unlink()


def follow(source: Source) -> Path:
    """Make the live version the current one. Before the first release, that is the image's."""
    tree = fetch(source.live() or baked()["id"], source)
    point(CURRENT, tree)
    return tree
