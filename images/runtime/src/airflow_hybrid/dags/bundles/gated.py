"""What the DAG processor asks of a bundle whose versions pass the gate."""

from collections.abc import Collection
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from airflow.dag_processing.bundles import base

from ...contract.dag_versions import Manifest
from ...contract.settings import Json


class Offer(NamedTuple):
    version: str
    tree: Path
    files: Manifest
    force: bool
    """It goes live whatever the gate finds."""
    pools: Collection[str] = ()
    """Those that are about to be made."""
    dry: bool = False
    """It is only judged."""


class Gated:
    # Elsewhere a bundle only fetches the version that it is asked for.
    in_processor: ClassVar[bool] = False
    waits_for_tasks: ClassVar[bool]
    name: str
    is_initialized: bool
    link: Path
    """It points at the live version. The DAG processor parses through it, so no DAG's path changes with a release."""
    live: str | None = None

    def offer(self) -> Offer | None:
        raise NotImplementedError

    def take(self, offer: Offer, session: Any) -> None:
        """Called in the transaction that stores the DAGs."""

    def settle(self, offer: Offer, answer: Json) -> None:
        """Called once it is live or refused."""

    def live_version(self) -> Any:
        """Before Airflow 3.3, a version is plain text."""
        return self.live and getattr(base, "BundleVersion", str)(self.live)
