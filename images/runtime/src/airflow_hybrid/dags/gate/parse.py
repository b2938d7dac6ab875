"""In the DAG processor's fork for one file: parse it as Airflow does, and leave a note of what was found and read."""

import hashlib
import json
import os
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from airflow.dag_processing import processor
from airflow.sdk.execution_time import task_runner
from airflow.serialization.encoders import coerce_to_core_timetable
from airflow.timetables.base import TimeRestriction

from ...contract import settings
from ...contract.settings import RELEASED_BUNDLE, Json
from ..versions import pinning
from . import findings
from .tracing import Trace

NOTES = settings.PARSE_LOGS / "notes"
_parse_file: Any = processor._parse_file

# The manager sets these before it forks: each gated bundle's link, and the bundle that is on trial.
links: dict[str, Path] = {}
on_trial: set[str] = set()


def note_of(bundle: str, file: object) -> Path:
    return NOTES / hashlib.sha256(os.fsencode(f"{bundle}/{file}")).hexdigest()


def shown_as(bundle: str) -> str:
    return "dags" if bundle == RELEASED_BUNDLE else bundle


class Noting:
    def __init__(self, bundle: str, folder: Path) -> None:
        """It changes the whole process."""
        self._bundle, self._folder = bundle, folder
        if bundle == RELEASED_BUNDLE:
            _as_on_a_worker()
        if bundle in on_trial:
            os.environ.update(findings.TRACEBACKS)
        self._dags = _collected()
        self.trace = Trace(folder, links[bundle].resolve(), read_only=bundle == RELEASED_BUNDLE)
        _tell_of_questions(self.trace)

    def parse(self, request: Any, log: Any, *, reads_back: bool) -> tuple[Any, Json]:
        """Returns Airflow's result, and the note."""
        self._dags.clear()
        self.trace.begin()
        result = _parse_file(request, log)
        note, errors = self.trace.end(), result.import_errors or {}
        found = findings.Findings(self._folder, shown_as(self._bundle))
        found.note([dag for dag in self._dags if dag.relative_fileloc not in errors], errors, reads_back=reads_back)
        source = hashlib.sha256(Path(request.file).read_bytes()).hexdigest()
        for dag in result.serialized_dags:
            # Otherwise an edit inside a task would replace the code that the UI shows for earlier runs.
            dag.data["airflow_hybrid_source"] = source
        stored = json.dumps([[dag.data for dag in result.serialized_dags], errors], sort_keys=True, default=str)
        due = min((it for dag in self._dags for it in _next_runs(dag)), default=None)
        return result, note | {
            "report": found.report,
            "digest": hashlib.sha256(stored.encode()).hexdigest(),
            "due": due,
        }


def parse_and_note(request: Any, log: Any) -> Any:
    """In the place of Airflow's function."""
    bundle, folder = request.bundle_name, request.bundle_path
    if request.callback_requests and folder.parent == settings.DAG_COPIES:
        pinning.pin(folder)
    if request.callback_requests or bundle not in links:
        return _parse_file(request, log)
    result, note = Noting(bundle, folder).parse(request, log, reads_back=bundle in on_trial)
    note_of(bundle, Path(request.file).relative_to(folder)).write_text(json.dumps(note))
    return result


def _as_on_a_worker() -> None:
    pinning.forget_imported()
    if (theirs := settings.load().get("task_env")) is not None:
        for name in settings.load()["env"].keys() - theirs.keys():
            os.environ.pop(name, None)
        os.environ.update({name: text for name, text in theirs.items() if text != settings.load()["env"][name]})


def _collected() -> list[Any]:
    """Airflow answers with the DAGs as JSON, and the gate needs them as objects."""
    dags: list[Any] = []
    serialize = processor._serialize_dags

    def collect(bag: Any, log: Any) -> Any:
        dags.extend(bag.dags.values())
        return serialize(bag, log)

    processor._serialize_dags = collect
    return dags


def _tell_of_questions(trace: Trace) -> None:
    """For a Variable, a Connection or a run."""
    kind = type(task_runner.SUPERVISOR_COMMS)
    send = kind.send

    def tell(self: Any, *arguments: Any, **options: Any) -> Any:
        trace.went_outside("a question to Airflow")
        return send(self, *arguments, **options)

    kind.send = tell


def _next_runs(dag: Any) -> Iterator[float]:
    """A parse is what moves a paused DAG's next run on, so one is due as each of its times passes."""
    now, interval = datetime.now(UTC), None
    try:
        timetable = coerce_to_core_timetable(dag.timetable)
        restriction = TimeRestriction(earliest=dag.start_date, latest=dag.end_date, catchup=False)
        for _ in range(2):
            if not (run := timetable.next_dagrun_info(last_automated_data_interval=interval, restriction=restriction)):
                return
            if run.run_after > now:
                yield run.run_after.timestamp()
            interval = run.data_interval
    except Exception:  # noqa: BLE001  It is the user's timetable, and Airflow reports its faults.
        yield now.timestamp()


def take_note(bundle: str, file: str, result: Json) -> Json:
    """A file in another language than Python is parsed by a program that leaves none."""
    if (path := note_of(bundle, file)).exists():
        note: Json = json.loads(path.read_bytes())
        path.unlink()
        return note
    shown, report = f"{shown_as(bundle)}/{file}", findings.empty()
    report["dags"] = {
        dag.dag_id: {"file": shown, "tasks": [it["__var"]["task_id"] for it in dag.data["dag"]["tasks"]]}
        for dag in result["dags"]
    }
    report["errors"] = [findings.error(shown, why) for why in result["import_errors"].values()]
    return {"report": report, "outside": "another program", "digest": os.urandom(8).hex(), "due": None}
