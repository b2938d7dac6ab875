"""Airflow's version, and which way a change of schema goes.

A schema is named like "airflow 3.3.2, fab 3.6.0".
"""

import re
from importlib.metadata import version


def installed() -> str:
    return version("apache-airflow")


def airflow_of(schema: str | None) -> str | None:
    found = re.match(r"airflow ([\w.]+)", schema or "")
    return found[1] if found else None


def _numbers(schema: str | None) -> list[tuple[int, ...]]:
    return [tuple(map(int, version.split("."))) for version in re.findall(r"\d+(?:\.\d+)+", schema or "")]


def is_older(wanted: str | None, present: str | None) -> bool:
    return any(ours < theirs for ours, theirs in zip(_numbers(wanted), _numbers(present), strict=False))


def refusal(wanted: str | None, present: str | None, *, named: bool) -> str:
    """Why this image must not run on this database, or nothing. `named` says that someone chose its version."""
    if is_older(wanted, present):
        return (
            f"The database is at {present}, and this image has {wanted}. Airflow cannot go back on a migrated "
            "database. Keep the newer version, or restore a backup from before the upgrade."
        )
    ours, theirs = airflow_of(wanted), airflow_of(present)
    if ours and theirs and ours != theirs and not named:
        return (
            f"The database is at Airflow {theirs}, and this image got {ours} by default, so nothing was migrated. "
            f'Bake with airflow_version: "{theirs}" to stay, or with airflow_version: "{ours}" to upgrade.'
        )
    return ""
