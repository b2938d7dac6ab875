"""What the last parse of each file has shown, and so which files need another: at a release, and between releases."""

import random
import time
from collections.abc import Iterable
from pathlib import PurePosixPath

from ...contract.dag_versions import Manifest
from ...contract.settings import Json

REST_SECONDS = 600, 1200
# In the place of what a parse read outside. Such a fault, say a role that is missing, may end by itself.
UNSTORABLE = "Its DAGs could not be stored"


class Memory:
    """Of one bundle. gate/parse.py makes the notes."""

    def __init__(self) -> None:
        self.notes: dict[str, Json] = {}
        self.files: Manifest | None = None
        self._rests_until: dict[str, float] = {}
        self._varying: set[str] = set()

    def keep(self, file: str, note: Json) -> None:
        """After a parse of the live version."""
        if self.notes.get(file, note)["digest"] != note["digest"]:
            self._varying.add(file)
        self.notes[file] = note
        # Spread out, or all files would come round at once.
        later = min(time.time() + random.uniform(*REST_SECONDS), note["due"] or float("inf"))
        self._rests_until[file] = later if self.is_settled(file) else 0

    def switch(self, files: Manifest, listed: Iterable[str], new: dict[str, Json]) -> None:
        self.files, self.notes = files, {file: self.notes[file] for file in listed if file in self.notes.keys() - new}
        for file, note in new.items():
            self.keep(file, note)

    def forget(self, file: str) -> None:
        self.notes.pop(file, None)
        self.wake(file)

    def wake(self, file: str) -> None:
        self._rests_until.pop(file, None)

    def rests(self, file: str) -> bool:
        return file in self.notes and time.time() < self._rests_until.get(file, 0)

    def is_settled(self, file: str) -> bool:
        note = self.notes.get(file)
        if not note or file in self._varying:
            return False
        return not (note["outside"] or note["report"]["errors"] or note["report"]["unparsed"])

    def affected(self, listed: Iterable[str], files: Manifest) -> list[str]:
        """Those of a new version's DAG files whose parse may now give something else."""
        if (before := self.files) is None:
            return list(listed)
        came_or_went = (before.keys() ^ files.keys()) | (_folders(before) ^ _folders(files))
        edited = {path for path in before.keys() & files.keys() if before[path] != files[path]}
        changed, relisted = came_or_went | edited, {str(PurePosixPath(path).parent) for path in came_or_went}
        has_data = any(not path.endswith(".py") for path in edited | (before.keys() ^ files.keys()))

        def is_affected(note: Json) -> bool:
            untouched = changed.isdisjoint(note["read"]) and relisted.isdisjoint(note["listed"])
            return not untouched or (has_data and note["is_opaque"])

        return [file for file in listed if not self.is_settled(file) or is_affected(self.notes[file])]


def _folders(files: Manifest) -> set[str]:
    return {str(folder) for path in files for folder in PurePosixPath(path).parents}
