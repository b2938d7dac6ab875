"""What the DAG processor does differently here: it gates each version, and lets files rest that cannot have changed."""

import logging
import time
from collections import defaultdict
from collections.abc import Callable
from typing import Any

from airflow.dag_processing import manager, processor
from airflow.models.dag import DagModel
from airflow.utils.session import create_session
from sqlalchemy import select

from ..contract import settings, speed_hooks, verdict
from ..contract.settings import Json
from . import moved, owners
from .bundles.gated import Gated, Offer
from .gate import parse, switch
from .gate.memory import UNSTORABLE, Memory
from .gate.trial import Trial
from .versions.store import scan

REVIEW_EVERY = 30
PAUSE = 3
log = logging.getLogger(__name__)


class Gatekeeper:
    def __init__(self, store: Callable[..., None]) -> None:
        """`store` is Airflow's function for what one parse found."""
        self._store = store
        self._memories: dict[str, Memory] = defaultdict(Memory)
        self._bundles: dict[str, Gated] = {}
        self._trial: Trial | None = None
        self._review_after = self._offers_after = 0.0

    def take_result(self, **result: Any) -> None:
        if (bundle := result["bundle_name"]) not in parse.links:
            self._store(**result)
            return
        # The others are inside it, as in a zip file.
        file = min((file for _, file in result["files_parsed"]), key=len)
        note = parse.take_note(bundle, file, result)
        if self._trial and bundle in parse.on_trial:
            self._trial.notes[file], self._trial.results[file] = note, result
            return
        errors = dict(result["import_errors"])
        try:
            # Airflow may not yet have noticed a switch.
            self._store(**result | {"bundle_version": self._bundles[bundle].live})
        except Exception:
            self._memories[bundle].forget(file)
            raise
        self._memories[bundle].keep(file, note | ({"outside": UNSTORABLE} if errors != result["import_errors"] else {}))

    def take_offers(self, its_manager: Any, refresh: Callable[[], None]) -> None:
        """`refresh` has Airflow look at its bundles."""
        refresh()
        for bundle in (it for it in its_manager._dag_bundles if isinstance(it, Gated) and it.is_initialized):
            if bundle.name not in parse.links:
                self._bundles[bundle.name] = bundle
                parse.links[bundle.name], self._memories[bundle.name].files = bundle.link, scan(bundle.link.resolve())
            try:
                if time.monotonic() > self._offers_after and (offer := bundle.offer()):
                    answer = self._try(its_manager, bundle, offer)
                    if not (answer["problems"] or answer["busy"] or offer.dry):
                        its_manager._force_refresh_bundles.add(bundle.name)
                        refresh()
                    elif answer["busy"]:
                        self._offers_after = time.monotonic() + PAUSE
                    bundle.settle(offer, answer)
            except Exception:
                log.exception("The gate of the bundle %s failed, and will try again", bundle.name)
                self._offers_after = time.monotonic() + PAUSE

    def _try(self, its_manager: Any, bundle: Any, offer: Offer) -> Json:
        began, memory = time.monotonic(), self._memories[bundle.name]
        self._trial = trial = Trial(its_manager, bundle, offer, memory)
        try:
            with trial.in_place():
                trial.parse()
                found = trial.problems()
                problems, warnings = ([], found) if offer.force else (found, [])
                goes_on = not (problems or offer.dry)
                busy = trial.at_risk() if goes_on and bundle.waits_for_tasks and bundle.live else []
                if goes_on and not busy:
                    switch.make_live(trial, memory, self._store, its_manager.heartbeat)
        except Exception as error:
            log.exception("%s of %s could not be switched to", offer.version, bundle.name)
            problems, warnings, busy = [f"The DAGs were not switched. {error}"], [], []
        finally:
            self._trial = None
        outcome = "is live" if trial.is_live else "is not released"
        counts = len(trial.notes), len(trial.listed), time.monotonic() - began
        log.info("%s of %s %s. %d of %d files were parsed, in %.1f s", offer.version, bundle.name, outcome, *counts)
        warnings += verdict.warnings(trial.report)
        return {"problems": problems, "busy": busy, "warnings": warnings, "report": trial.report}

    def awake(self, known_files: dict[str, Any]) -> dict[str, Any]:
        if time.monotonic() > self._review_after:
            self._review_after = time.monotonic() + REVIEW_EVERY
            self._wake_for_the_database()
        return {
            bundle: {file for file in files if not self._memories[bundle].rests(str(file.rel_path))}
            for bundle, files in known_files.items()
        }

    def _wake_for_the_database(self) -> None:
        """A parse brings back a DAG that someone has deleted, and frees one that is held at max_active_runs."""
        with create_session() as session:
            well = set(
                session.scalars(select(DagModel.dag_id).filter_by(is_stale=False, exceeds_max_non_backfill=False))
            )
        for memory in self._memories.values():
            for file, note in memory.notes.items():
                if not well >= note["report"]["dags"].keys():
                    memory.wake(file)


def _only_of_ready_bundles(fetch: Callable[..., Any]) -> Callable[..., Any]:
    """Before 3.4, Airflow takes a callback from the database, and drops it if its repository cannot be cloned."""

    def fetch_ready(self: Any, *arguments: Any, **options: Any) -> Any:
        bundles = self._dag_bundles
        self._dag_bundles = [bundle for bundle in bundles if bundle.is_initialized or not bundle.supports_versioning]
        try:
            return fetch(self, *arguments, **options)
        finally:
            self._dag_bundles = bundles

    return fetch_ready


def install() -> None:
    Gated.in_processor = True
    parse.NOTES.mkdir(parents=True, exist_ok=True)
    processor._parse_file = parse.parse_and_note  # type: ignore[assignment]
    gatekeeper = Gatekeeper(owners.first_come(manager.update_dag_parsing_results_in_db))
    manager.update_dag_parsing_results_in_db = gatekeeper.take_result  # type: ignore[assignment]

    kind: Any = manager.DagFileProcessorManager
    refresh, prepare = kind._refresh_dag_bundles, kind.prepare_file_queue
    kind._refresh_dag_bundles = lambda self, known_files: gatekeeper.take_offers(
        self, lambda: refresh(self, known_files)
    )
    if speed_hooks.is_on(settings.load()["config"], "rest"):
        kind.prepare_file_queue = lambda self, known_files: prepare(self, gatekeeper.awake(known_files))
    kind._add_callback_to_queue = moved.for_callbacks(kind._add_callback_to_queue)
    name = "fetch_callbacks" if hasattr(kind, "fetch_callbacks") else "_fetch_callbacks"
    setattr(kind, name, _only_of_ready_bundles(getattr(kind, name)))
