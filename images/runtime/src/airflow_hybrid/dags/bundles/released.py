"""The bundle of the released DAGs."""

import json
import time
from pathlib import Path
from typing import Any

from airflow.dag_processing.bundles.base import BaseDagBundle
from airflow.sdk.execution_time import task_runner
from tenacity import Retrying, retry_if_exception_type, stop_after_delay, wait_exponential

from ...contract import dag_versions, release, settings, timeouts
from ...contract.settings import WANTED_DAGS, Json
from ..versions import copies, keeper, pinning
from .gated import Gated, Offer

# What a refused version lacked may be there by then: a pool, or the end of a task.
RETRY_AFTER = 30
# The kubelet brings a changed Secret within 90 s.
KUBELET_SECONDS = 120
SWEEP_EVERY = 3600


class Bundle(Gated, BaseDagBundle):
    supports_versioning = waits_for_tasks = True
    link = _tree = copies.CURRENT

    @property
    def path(self) -> Path:
        return settings.DAGS if self._tree == self.link else self._tree

    def get_current_version(self) -> Any:
        return self.live_version()

    def refresh(self) -> None:
        """`offer` is asked in each loop."""

    def initialize(self) -> None:
        version_id = dag_versions.id_in(self.version)
        if self.in_processor:
            self._begin(version_id)
        else:
            tries = Retrying(
                stop=stop_after_delay(settings.patience().longest_outage),
                wait=wait_exponential(0.2, max=timeouts.SHORTEST_WAIT),
                retry=retry_if_exception_type(OSError),
                reraise=True,
            )
            self._tree = tries(keeper.hold if self._is_in_a_task() else keeper.obtain, version_id)
            if self._is_in_a_task():
                pinning.pin(self._tree)
            elif "database" in settings.load():
                self.live = self.version or self._store().get("live").get("version")
        super().initialize()

    @staticmethod
    def _is_in_a_task() -> bool:
        return hasattr(task_runner, "SUPERVISOR_COMMS")

    @staticmethod
    def _store() -> Any:
        """A task needs no database driver."""
        from ..versions.store import Store

        return Store()

    def _begin(self, version_id: str | None) -> None:
        self._stored = store = self._store()
        if version_id:
            self._tree = copies.fetch(version_id, store)
        elif not self.version:
            copies.follow(store)
            self.live = store.get("live").get("version")
            self._request: Json = {}
            self._image: str | None = None
            self._sweep_after, self._retry_after = 0.0, float("inf")

    def offer(self) -> Offer | None:
        store = self._stored
        if time.monotonic() > self._sweep_after and self.live:
            self._sweep_after = time.monotonic() + SWEEP_EVERY
            store.sweep()
        self._request = asked = self._asked() or self._implied()
        if not asked:
            return None
        version_id = str(dag_versions.id_in(asked["version"]))
        try:
            if store.lacking(store.manifest(version_id)):
                raise copies.Unknown(version_id)
            tree = copies.fetch(version_id, store)
        except copies.Unknown as error:
            self._answer({"problems": [str(error)]})
            return None
        force = asked.get("force") or settings.ours("skip_checks") or not self.live
        files = copies.manifest(version_id)
        return Offer(asked["version"], tree, files, bool(force), asked.get("pools", ()), asked.get("dry", False))

    def _asked(self) -> Json:
        """A request that is meant for another runtime is left to that one's DAG processor."""
        wanted: Json = self._stored.get("wanted")
        return wanted if wanted.get("runtime") == release.load()["id"] else {}

    def _implied(self) -> Json:
        """A first start takes the image's DAGs. The chart's values can also go back to what needs no new Job."""
        store, image = self._stored, WANTED_DAGS.read_text() if WANTED_DAGS.exists() else None
        if self.live and image == self._image and time.monotonic() < self._retry_after:
            return {}
        version = image and store.get(image).get("version")
        if not version and not (image and self.live):
            version = dag_versions.name(store.add_baked(), copies.baked()["by"], copies.baked()["commit"])
        self._image, self._retry_after = image, float("inf")
        if store.get("live") != {"version": version, "runtime": release.load()["id"]}:
            return {"version": version} if version else {}
        self._request = {"version": version}
        self._answer({"problems": []})
        return {}

    def take(self, offer: Offer, session: Any) -> None:
        from sqlalchemy import column, delete, insert, table, update

        from ..versions.store import NOTES, VERSIONS

        notes, versions = (
            table(NOTES, column("key"), column("value")),
            table(VERSIONS, column("id"), column("released")),
        )
        live = json.dumps({"version": offer.version, "runtime": release.load()["id"]})
        session.execute(delete(notes).where(notes.c.key == "live"))
        session.execute(insert(notes).values(key="live", value=live))
        this = versions.c.id == dag_versions.id_in(offer.version)
        session.execute(update(versions).where(this).values(released=time.time()))

    def settle(self, offer: Offer, answer: Json) -> None:
        if "ticket" in self._request:
            # The chart's Job has asked. If its values are taken back soon, the file here may never have shown them.
            if WANTED_DAGS.exists():
                self._retry_after = time.monotonic() + KUBELET_SECONDS
        elif answer["busy"] or answer["problems"]:
            self._retry_after = time.monotonic() + RETRY_AFTER
        self._answer(answer)

    def _answer(self, answer: Json) -> None:
        from ..gate import refusals

        # The operator of a playbook is told, and the chart's is not.
        if WANTED_DAGS.exists():
            refusals.show(self.name, self._request["version"], answer["problems"])
        if "ticket" in self._request:
            self._stored.put("answer", answer | {"ticket": self._request["ticket"]})
            self._stored.withdraw(self._request)
