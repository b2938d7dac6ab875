#!/usr/bin/python
DOCUMENTATION = """
module: stored
short_description: Read the secrets, the record and the roster from the control host
description: Returns each as data, or as null before the first deploy. Use it with no_log.
author: The airflow-hybrid maintainers
"""

import json

from ..module_utils.host import STATE, Host


def main() -> None:
    files = {name: STATE / f"{name}.json" for name in ("secrets", "record", "roster")}
    Host({}).finish(
        changed=False,
        started=False,
        **{name: json.loads(f.read_bytes()) if f.exists() else None for name, f in files.items()},
    )


if __name__ == "__main__":
    main()
