"""Which way a change of schema goes. A schema is named like "airflow 3.3.2, fab 3.6.0". The plan imports this too."""

import re


def _numbers(schema: str | None) -> list[tuple[int, ...]]:
    return [tuple(map(int, version.split("."))) for version in re.findall(r"\d+(?:\.\d+)+", schema or "")]


def is_older(wanted: str | None, present: str | None) -> bool:
    return any(ours < theirs for ours, theirs in zip(_numbers(wanted), _numbers(present), strict=False))


def refusal(wanted: str, present: str | None) -> str:
    return (
        f"The database is at {present}, and this image has {wanted}. Airflow cannot go back on a migrated database. "
        "Keep the newer version, or restore a backup from before the upgrade."
    )
