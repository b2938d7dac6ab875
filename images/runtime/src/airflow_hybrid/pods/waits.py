"""Why a pod has not started, and whether it only waits its turn, which it may do for as long as it takes."""

from typing import NamedTuple

from . import pod_facts
from .census import Census


class Wait(NamedTuple):
    why: str
    for_its_turn: bool


class Waits:
    def __init__(self, census: Census) -> None:
        self._census = census
        self._quota_will_free = any(map(pod_facts.holds_quota, census.pods.values()))
        self._running: dict[str, set[str]] = {}
        for pod in census.pods.values():
            if pod["status"]["phase"] == "Running":
                self._running.setdefault(pod_facts.shape(pod), set()).add(pod_facts.claims(pod))

    def of(self, name: str) -> Wait:
        if not (pod := self._census.pods.get(name)):
            order = self._census.unborn[name]
            return Wait(order.why, not order.why or (order.quota_is_full and self._quota_will_free))
        events = self._census.events.get(pod["metadata"]["uid"], {})
        facts = [pod_facts.trouble(pod, with_output=False), *(f"{reason}: {said}" for reason, said in events.items())]
        # Where a pod of its shape runs, this one fits too, unless its volumes keep it out.
        alike = self._running.get(pod_facts.shape(pod), set()) if pod_facts.has_no_node(pod) else set()
        turn = pod_facts.claims(pod) in alike or (bool(alike) and pod_facts.lacks_room(pod))
        return Wait("; ".join(filter(None, facts)) or "Kubernetes has said nothing about it.", turn)
