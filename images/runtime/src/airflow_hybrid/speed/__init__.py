"""The speed hooks. Each is a module here with `install(component)`, and nothing else depends on one."""

import sys
from importlib import import_module

from ..contract import versions
from ..contract.settings import Json
from ..contract.speed_hooks import HOOKS, is_on

# Some hooks lean on Airflow's private names, so any other version runs without them.
TESTED = ("3.2.", "3.3.", "3.4.")
ONLY_FOR_NEWEST = {
    "direct",
    "inline",
    "xcom_reads",
    "pool",
    "prepared",
    "unchanged",
    "searches",
    "triggers",
    "operators",
    "pod_imports",
    "connections",
}


def install(config: Json, component: str) -> None:
    if not (airflow := versions.installed()).startswith(TESTED):
        print(f"The speed hooks are off: they have not been tested with Airflow {airflow}.", file=sys.stderr)
        return
    unfit = set() if airflow.startswith(TESTED[-1]) else ONLY_FOR_NEWEST
    for hook, components in HOOKS.items():
        if component in components and is_on(config, hook) and hook not in unfit:
            import_module(f"{__name__}.{hook}").install(component)
