"""Runs an admin command: for a Job with the arguments in its settings, for a playbook with JSON in and out."""

import importlib
import json
import os
import sys

from ..contract import settings
from ..contract.settings import Json
from ..failover import setup as failover


def answer(arguments: Json) -> Json:
    failover.for_clients()
    return dict(importlib.import_module(f"airflow_hybrid.admin.{sys.argv[1]}").run(**arguments))


def main() -> None:
    if "arguments" in settings.load():
        result = answer(settings.load()["arguments"])
        print(*result.get("proved", []), sep="\n")
        raise SystemExit("\n".join(result.get("problems", [])) or 0)
    # Airflow and DAG files print freely, so they get standard error.
    with os.fdopen(os.dup(1), "w") as output:
        os.dup2(2, 1)
        json.dump(answer(json.load(sys.stdin)), output)
    # Python would wait for each thread that a DAG file has started.
    os._exit(0)


main()
