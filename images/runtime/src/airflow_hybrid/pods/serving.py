"""Which release's image and settings a pod gets. Until a new one is proved, only its proof runs on it."""

import time
from contextlib import suppress

from ..contract import release, settings
from ..contract.proof import PROOF
from ..contract.settings import Json
from ..process.gateway_client import UNAVAILABLE, Roster

INTERVAL = 1


class Serving:
    def __init__(self) -> None:
        self._earlier: Json | None = settings.load().get("earlier")
        self._is_unproved, self._asked = False, -float("inf")

    def release_for(self, dag_id: str) -> Json:
        """With the keys image, extra_images and kubernetes."""
        return (self.is_earlier() and dag_id != PROOF and self._earlier) or own_release()

    def is_earlier(self) -> bool:
        if self._earlier and time.monotonic() > self._asked + INTERVAL:
            with suppress(*UNAVAILABLE, ValueError):
                self._is_unproved = Roster("log-writer").read().get("pods") == "earlier"
                # The roster goes back only with another scheduler.
                self._earlier = self._earlier if self._is_unproved else None
            self._asked = time.monotonic()
        return bool(self._earlier and self._is_unproved)


def own_release() -> Json:
    return settings.load() | {"extra_images": release.load()["extra_images"]}
