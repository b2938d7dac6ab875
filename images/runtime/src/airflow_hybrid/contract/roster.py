"""The roster: control's list of which generation of each worker may take work.

{"format": 1, "workers": {"worker1": {"serve": "3fa85f64", "standby": ["9c1185a5"]}}}

While a release is being proved it also has "pods": "earlier", and task pods are made from the release before it.
With several gateways it has a "serial", of which the highest counts, and "control": the releases that may run there.
"""

from enum import StrEnum

from .settings import Json

# A worker that exits with this code is not started again.
RETIRED_EXIT_CODE = 78


class Mode(StrEnum):
    SERVING = "serving"
    STANDBY = "standby"
    RETIRING = "retiring"


def mode(roster: Json, worker: str, generation: str) -> Mode:
    entry = roster["workers"].get(worker, {"serve": None, "standby": []})
    if generation == entry["serve"]:
        return Mode.SERVING
    return Mode.STANDBY if generation in entry["standby"] else Mode.RETIRING


def allows(roster: Json, release: str) -> bool:
    return release in roster.get("control", [release])


def proof_queue(worker: str, generation: str) -> str:
    """The queue that only this generation of this worker reads."""
    return f"proof.{worker}.{generation}"
