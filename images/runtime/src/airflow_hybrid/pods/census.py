"""The pods that the scheduler has ordered, and what Kubernetes had at the last look."""

from dataclasses import dataclass, field
from functools import cached_property

from ..contract.settings import Json
from . import pod_facts


@dataclass
class Order:
    pod: Json
    due: float = 0
    """A pod that was held goes behind all others."""
    pause: float = 0
    why: str = ""
    quota_is_full: bool = False
    shape: str = field(init=False)

    def __post_init__(self) -> None:
        self.shape = pod_facts.shape(self.pod)


@dataclass(frozen=True)
class Census:
    taken: float
    clock: float = 0
    """It stands still while Kubernetes is away."""
    pods: dict[str, Json] = field(default_factory=dict)
    """Those of any Airflow in the namespace."""
    unborn: dict[str, Order] = field(default_factory=dict)
    events: dict[str, dict[str, str]] = field(default_factory=dict)
    """By a pod's uid, the last message for each reason."""

    @cached_property
    def taken_places(self) -> int:
        return sum(pod_facts.is_ours(it) and pod_facts.holds_quota(it) for it in self.pods.values())

    @cached_property
    def is_crowded(self) -> bool:
        """Whether a task's pod lacks a place, in the quota or on the nodes."""
        unborn = (it.pod for it in self.unborn.values() if it.quota_is_full)
        unplaced = (it for it in self.pods.values() if pod_facts.is_ours(it) and pod_facts.lacks_room(it))
        return not all(map(pod_facts.is_spare, (*unborn, *unplaced)))
