"""The runtime's contract, under a short name."""

from ...images.runtime.src.airflow_hybrid.contract import (
    certificates,
    dag_versions,
    limits,
    option_rules,
    reporting,
    roster,
    settings,
    speed_hooks,
    timeouts,
    verdict,
    versions,
)
from ...images.runtime.src.airflow_hybrid.contract.kubeconfig import kubeconfig
from ...images.runtime.src.airflow_hybrid.contract.settings import Json

__all__ = [
    "Json", "certificates", "dag_versions", "kubeconfig", "limits", "option_rules", "reporting", "roster",
    "settings", "speed_hooks", "timeouts", "verdict", "versions",
]  # fmt: skip
