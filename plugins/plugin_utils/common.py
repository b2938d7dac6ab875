"""What every part of the plan shares."""

import hashlib
import json
from collections.abc import Iterable

from ...images.runtime.src.airflow_hybrid import (
    certificates,
    limits,
    metrics,
    option_rules,
    roster,
    settings,
    speed,
    timeouts,
    versions,
)
from ...images.runtime.src.airflow_hybrid.kubeconfig import kubeconfig
from ...images.runtime.src.airflow_hybrid.settings import Json

__all__ = [
    "Json",
    "PlanError",
    "certificates",
    "fingerprint",
    "kubeconfig",
    "limits",
    "metrics",
    "option_rules",
    "refuse",
    "roster",
    "settings",
    "speed",
    "timeouts",
    "versions",
]


class PlanError(Exception):
    """The run must not go on. Each line says what is wrong, where, and what to do."""


def refuse(problems: Iterable[str]) -> None:
    if found := list(dict.fromkeys(problems)):
        raise PlanError("\n".join(found))


def fingerprint(*values: object) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:12]
