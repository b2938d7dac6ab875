"""The DAG processor parses an offered version, stores nothing, and judges it."""

import signal
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from airflow.dag_processing.manager import DagFileInfo
from airflow.models.dag import DagModel
from airflow.models.dagrun import DagRun
from airflow.models.errors import ParseImportError
from airflow.models.pool import Pool
from airflow.models.taskinstance import TaskInstance
from airflow.utils.session import create_session
from sqlalchemy import select

from ...contract import dag_versions, settings, verdict
from ...contract.settings import Json
from .. import owners
from ..bundles.gated import Offer
from ..versions import copies
from . import findings, parse, sieve
from .memory import Memory

CRASHED = "Its parse crashed, or took longer than dag_file_processor_timeout."


class Trial:
    def __init__(self, manager: Any, bundle: Any, offer: Offer, memory: Memory) -> None:
        self._manager, self.bundle, self.offer, self._memory = manager, bundle, offer, memory
        self.listed: dict[str, Any] = {}
        self.notes: dict[str, Json] = {}
        self.results: dict[str, Json] = {}
        """For each file that was parsed, what Airflow would have stored."""
        self.report = findings.empty()
        self.is_live = False

    @contextmanager
    def in_place(self) -> Iterator[None]:
        """Meanwhile the bundle's path is the offered version, and the manager starts nothing else."""
        manager, link = self._manager, self.bundle.link
        self._end_parses()
        tree, stats = link.readlink(), dict(manager._file_stats)
        queue, callbacks = manager._file_queue, manager._callback_to_execute
        manager._file_queue, manager._callback_to_execute = type(queue)(), defaultdict(list)
        copies.point(link, self.offer.tree)
        parse.on_trial.add(self.bundle.name)
        try:
            yield
        finally:
            parse.on_trial.clear()
            self._end_parses()
            manager._file_queue, manager._callback_to_execute = type(queue)(), callbacks
            done = {self.listed[file] for file in self.notes} - callbacks.keys() if self.is_live else set()
            manager._add_files_to_queue([file for file in queue if file not in done], mode="back")
            if not self.is_live:
                copies.point(link, tree)
                # Airflow takes a DAG for removed when its file was parsed later than the DAG was stored.
                for file in self.listed.values():
                    manager._file_stats.pop(file, None)
                manager._file_stats.update({it: stat for it, stat in stats.items() if self._is_ours(it)})

    def _is_ours(self, file: Any) -> bool:
        """A callback of a run with a version has that version's own path."""
        return bool(file.bundle_name == self.bundle.name and not file.bundle_version)

    def _end_parses(self) -> None:
        running = self._manager._processors
        for file in [file for file, it in running.items() if self._is_ours(file) and not it.had_callbacks]:
            # Its sockets close by themselves, and no result is taken from it.
            (process := running.pop(file)).kill(signal.SIGKILL)
            while not process.is_ready:
                self._manager._service_processor_sockets(timeout=0.05)
            process.logger_filehandle.close()
            self._memory.wake(str(file.rel_path))
        self._work()

    def _work(self, *, starts: bool = False) -> None:
        manager = self._manager
        while (starts and manager._file_queue) or any(map(self._is_ours, manager._processors)):
            manager.heartbeat()
            manager._kill_timed_out_processors()
            if starts:
                manager._start_new_processes()
            # A process that has closed its sockets gives no further sign before it ends.
            manager._service_processor_sockets(timeout=0.01)
            manager._collect_results()

    def parse(self) -> None:
        name, folder = self.bundle.name, self.bundle.path
        for found in self._manager._find_files_in_bundle(self.bundle) if folder.is_dir() else ():
            file = (
                DagFileInfo(rel_path=found, bundle_name=name, bundle_path=folder) if isinstance(found, Path) else found
            )
            self.listed[str(file.rel_path)] = file
        affected = self._memory.affected(sorted(self.listed), self.offer.files)
        settled = {file: self._memory.notes[file] for file in affected if self._memory.is_settled(file)}
        self.notes |= sieve.unchanged(self._manager, self.bundle, settled)
        self._manager._add_files_to_queue([self.listed[it] for it in affected if it not in self.notes], mode="back")
        self._work(starts=True)
        unaffected = {file: self._memory.notes[file] for file in self.listed.keys() - set(affected)}
        self.report = findings.merged(note["report"] for _, note in sorted((unaffected | self.notes).items()))
        shown = parse.shown_as(name)
        self.report["errors"] += [findings.error(f"{shown}/{it}", CRASHED) for it in affected if it not in self.notes]
        if not folder.is_dir():
            self.report["errors"].append(findings.error(shown, f"There is no folder {self.bundle.subdir}.", fix=""))

    def problems(self) -> list[str]:
        name, shown, report = self.bundle.name, parse.shown_as(self.bundle.name), dict(self.report)
        with create_session() as session:
            report["stored_pools"] = list(session.scalars(select(Pool.pool)))
            taken = owners.elsewhere(list(report["dags"]), name, session)
            broken = session.scalars(select(ParseImportError.filename).filter_by(bundle_name=name))
            # What is broken already holds up no push, since a repository's first commit went live unjudged.
            known = set() if name == settings.RELEASED_BUNDLE else {f"{shown}/{file}" for file in broken}
        clashes = [findings.error(report["dags"][it]["file"], owners.clash(it, taken[it]), fix="") for it in taken]
        report["errors"] = [error for error in report["errors"] + clashes if error["file"] not in known]
        version_id = dag_versions.id_in(self.offer.version)
        # These were judged when they went live, and now need only load on a new runtime.
        if version_id and version_id == dag_versions.id_in(self.bundle.live):
            return list(verdict.problems(report, None))
        cluster = settings.load() if "queues" in settings.load() else None
        return [*verdict.problems(report, cluster), *verdict.missing_pools(report, self.offer.pools)]

    def at_risk(self) -> list[str]:
        """The tasks that the switch would kill. A run with a version keeps its tasks while its DAG is there."""
        task, run = TaskInstance, DagRun
        query = (
            select(task.dag_id, task.task_id, task.run_id, run.bundle_version, DagModel.relative_fileloc)
            .join(run, (run.dag_id == task.dag_id) & (run.run_id == task.run_id))
            .join(DagModel, DagModel.dag_id == task.dag_id)
            .where(task.state.in_(["queued", "running"]), DagModel.bundle_name == self.bundle.name, ~DagModel.is_stale)
        )
        unknown = {it["file"] for it in self.report["errors"] + self.report["unparsed"]}
        with create_session() as session:
            return [
                f'Task "{name}" of the DAG "{dag_id}" (run {run_id})'
                for dag_id, name, run_id, version, file in session.execute(query)
                if f"dags/{file}" not in unknown
                and not ((dag := self.report["dags"].get(dag_id)) and (version or name in dag["tasks"]))
            ]
