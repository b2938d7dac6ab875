"""The speed hooks. Each is a module here with `install(component)`, and nothing else depends on one."""

import sys
from importlib import import_module

from ..contract import versions
from ..contract.settings import Json
from ..contract.speed_hooks import HOOKS, is_on

# Some hooks lean on Airflow's private names, so any other version runs without them.
TESTED = ("3.2.", "3.3.", "3.4.")
ONLY_FOR = {"direct": "3.4.", "libcst_later": "3.4.", "connections": "3.4."}


def install(config: Json, component: str) -> None:
    if not (airflow := versions.installed()).startswith(TESTED):
        print(f"The speed hooks are off: they have not been tested with Airflow {airflow}.", file=sys.stderr)
        return
    for hook, components in HOOKS.items():
        if component in components and is_on(config, hook) and airflow.startswith(ONLY_FOR.get(hook, "")):
            import_module(f"{__name__}.{hook}").install(component)
