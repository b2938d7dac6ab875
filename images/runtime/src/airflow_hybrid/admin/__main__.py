"""Reads a command's arguments from standard input, and writes its answer to standard output."""

import importlib
import json
import os
import sys


def main() -> None:
    # Airflow and DAG files print freely, so they get standard error.
    with os.fdopen(os.dup(1), "w") as answer:
        os.dup2(2, 1)
        arguments = json.load(sys.stdin)
        json.dump(importlib.import_module(f"airflow_hybrid.admin.{sys.argv[1]}").run(**arguments), answer)


main()
