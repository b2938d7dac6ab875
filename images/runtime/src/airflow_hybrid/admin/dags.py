"""Release a version of the DAG folder: store its files, and have the DAG processor gate it and switch to it.

The two talk through notes in the store. `wanted` has the fields of an Offer, the runtime and a ticket. The DAG
processor removes it, and leaves an `answer` with that ticket.
"""

import hashlib
import sys
import tarfile
import time
import uuid
from pathlib import Path

from ..contract import release
from ..contract.dag_versions import Manifest
from ..contract.settings import Json
from ..dags.versions.store import Store

ARCHIVE = Path("/run/airflow-input")
SILENT_SECONDS = 90
HEARTBEAT = "SELECT max(latest_heartbeat) FROM job WHERE job_type = 'DagProcessorJob'"


def run(*, request: Json, seconds: int, files: Manifest | None = None, baked: bool = False) -> Json:
    """With `files`, their content comes from an archive, and the answer may be that more are `lacking`.

    Otherwise the version is this image's `baked` one, or is in the store already.
    """
    store = Store()
    if files is not None:
        store.announce(files)
        _unpack(store, files)
        if lacking := store.lacking(files):
            return {"lacking": lacking}
    elif baked:
        store.add_baked()
    return ask(store, request, seconds)


def _unpack(store: Store, files: Manifest) -> None:
    if ARCHIVE.exists():
        lacking = set(store.lacking(files))
        with tarfile.open(ARCHIVE) as archive:
            for member in (member for member in archive if member.name in lacking):
                sha256, content = files[member.name]["sha256"], archive.extractfile(member)
                # Someone may have saved the file since it was listed.
                if content and hashlib.file_digest(content, "sha256").hexdigest() == sha256:  # type: ignore[call-overload]
                    content.seek(0)
                    store.add(sha256, content)


def ask(store: Store, request: Json, seconds: int) -> Json:
    """It waits up to `seconds` for tasks that the switch would kill."""
    deadline = time.monotonic() + seconds
    while (answer := _ask_once(store, request)).get("busy") and time.monotonic() < deadline:
        print(f"Waiting for: {', '.join(answer['busy'])}", file=sys.stderr)
    busy = [f"{task} did not end within {seconds} s, and the release would kill it." for task in answer.get("busy", [])]
    return answer | {"problems": answer["problems"] + busy}


def _ask_once(store: Store, request: Json) -> Json:
    store.put("wanted", request := request | {"ticket": uuid.uuid4().hex, "runtime": release.load()["id"]})
    heartbeat, deadline = None, 0.0
    while store.get("wanted") == request:
        if (latest := store.execute(HEARTBEAT).fetchone()) != heartbeat:
            heartbeat, deadline = latest, time.monotonic() + SILENT_SECONDS
        if time.monotonic() > deadline:
            store.withdraw(request)
            return {"problems": [f"The DAG processor has been silent for {SILENT_SECONDS} s, so nothing was released."]}
        time.sleep(0.05)
    if (answer := store.get("answer")).get("ticket") != request["ticket"]:
        return {"problems": ["Another release of DAGs has taken this one's place."]}
    return answer
