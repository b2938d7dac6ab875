"""What the executor remembers of one pod."""

import re
import time
from dataclasses import dataclass, field

from ..contract.settings import Json
from ..executors.containment import explain
from . import pod_facts

QUIET_FOR = 10
MOST_NOTES = 20


@dataclass
class Launch:
    name: str | None = None
    """None for the work of another scheduler, until its pod is found."""
    log: str | None = None
    is_warm: bool = False
    since: float = field(default_factory=time.monotonic)
    stuck_since: float | None = None
    """By the census's clock."""
    last_seen: Json | None = None
    has_begun: bool = False
    is_queued: bool = True
    told: set[str] = field(default_factory=set)

    def see(self, pod: Json) -> None:
        if not self.last_seen:
            self.stuck_since = None
            self.log = self.log or pod_facts.annotation(pod, pod_facts.LOG_ANNOTATION)
        self.last_seen = pod
        self.is_warm = bool(pod_facts.annotation(pod, pod_facts.WARM_ANNOTATION))
        self.has_begun |= pod_facts.has_begun(pod)

    def tell(self, why: str) -> None:
        """Each reason for a wait goes to the task's log once. Other figures do not make another reason."""
        if not why or time.monotonic() - self.since < QUIET_FOR or len(self.told) >= MOST_NOTES:
            return
        if (gist := re.sub(r"0x\w+|\d+", "", why)) not in self.told:
            self.told.add(gist)
            explain(self.log, f"The pod {self.name} waits: {why}")
