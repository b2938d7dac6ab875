"""The speed hooks. Each is a module here with `install(component)`, and nothing else depends on one.

The plan imports this module too.
"""

import sys
from importlib import import_module
from importlib.metadata import version

from ..settings import Json

# Some hooks lean on Airflow's private names, so any other version runs without them.
TESTED = ("3.2.", "3.3.", "3.4.")

# `local` is a scheduler that runs tasks itself.
RUNS_TASKS = {"worker", "local", "pod"}
SCHEDULES = {"scheduler", "local"}
SERVES_API = {"api-server", "dag-processor", "triggerer"}

# Where each hook applies, in the order of installation.
HOOKS = {
    "collector": RUNS_TASKS | SCHEDULES | SERVES_API,
    "log_levels": RUNS_TASKS | {"dag-processor"},
    "one_api_version": SERVES_API,
    "wake": SCHEDULES,
    "pace": SCHEDULES,
    "results": {"scheduler"},
    "supervisor": RUNS_TASKS,
    "decoders": RUNS_TASKS | {"dag-processor"},
    "preload": {"worker", "local", "dag-processor"},
}


def names(config: Json, option: str) -> list[str]:
    return list(config.get("hybrid", {}).get(option, []))


def is_on(config: Json, hook: str) -> bool:
    return not {hook, "all"} & set(names(config, "speed_hooks_off"))


def install(config: Json, component: str) -> None:
    if not (airflow := version("apache-airflow")).startswith(TESTED):
        print(f"The speed hooks are off: they have not been tested with Airflow {airflow}.", file=sys.stderr)
        return
    for hook, components in HOOKS.items():
        if component in components and is_on(config, hook):
            import_module(f"{__name__}.{hook}").install(component)
