"""In dev.yml, the DAG folder as it is on the disk. Each save has the files parsed again that it affects."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from airflow.dag_processing.bundles.local import LocalDagBundle

from ...contract.dag_versions import Manifest
from ...contract.settings import BAKED_DAGS, Json
from ..versions import copies
from .gated import Gated, Offer


class Bundle(Gated, LocalDagBundle):
    waits_for_tasks = False
    link = copies.CURRENT
    _seen: Manifest | None = None

    def offer(self) -> Offer | None:
        files = dict(_stamps(BAKED_DAGS))
        return None if files == self._seen else Offer(None, BAKED_DAGS, files, force=True)  # type: ignore[arg-type]

    def settle(self, offer: Offer, answer: Json) -> None:
        self._seen = offer.files


def _stamps(folder: Path) -> Iterator[tuple[str, Any]]:
    for parent, folders, names in os.walk(folder, followlinks=True):
        folders[:] = [name for name in folders if not name.startswith((".", "__pycache__"))]
        for file in (Path(parent, name) for name in names):
            # An editor replaces a file as it saves it.
            with suppress(OSError):
                yield str(file.relative_to(folder)), {"saved": file.stat().st_mtime_ns}
