"""The Airflow options that an inventory may not set, each with what to do in its place."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from ..contract import Json, option_rules, settings

# Airflow 2's options, each with its successor. A test holds this file against the image.
RETIRED: dict[str, str | None] = json.loads(Path(__file__).with_name("retired_options.json").read_bytes())

_BESIDE = 'With airflow_kubeconfig, a task with queue="kubernetes" runs in a pod and the others {}'
RETIRED_EXECUTORS = {
    "CeleryKubernetesExecutor": _BESIDE.format("on workers"),
    "LocalKubernetesExecutor": _BESIDE.format("on the control host"),
    "SequentialExecutor": "List no workers, and set [core] parallelism to 1",
}


def check(section: str, typed: str, value: object) -> None:
    """Raises ValueError with the rest of a sentence, as a parser does."""
    for option in (typed, re.sub(r"_(cmd|secret)$", "", typed)):
        if (section, option) == ("core", "executor") and (advice := RETIRED_EXECUTORS.get(str(value).strip())):
            raise ValueError(f"names {str(value).strip()}, which Airflow 3 does not have. {advice}.")
        if advice := settings.MANAGED.get((section, option)):
            raise ValueError(f"must not set [{section}] {option}. {advice}.")
        if (name := f"{section}.{option}") in RETIRED:
            raise ValueError(f"has [{section}] {option}, which is an option of Airflow 2. {instead(name)}.")


def problems(cluster: Json) -> Iterator[str]:
    """What can be told without the image. The gate asks the image's own Airflow."""
    for name in ("config", "control_config"):
        yield from (f"airflow_{name}: {problem}" for problem in option_rules.problems(cluster[name]))


def instead(name: str, managed: dict[tuple[str, str], str] = settings.MANAGED) -> str:
    if name.startswith("smtp."):
        return "Put the login in the Connection smtp_default"
    if not (successor := RETIRED[name]):
        return "It has no successor, so remove it"
    section, option = successor.split(".")
    return managed.get((section, option), f"It is now [{section}] {option}")
