#!/usr/bin/python
DOCUMENTATION = """
module: reach
short_description: Fail unless this host can connect to each service
description: Needs nothing on the host but Python, and changes nothing.
author: The airflow-hybrid maintainers
options:
  doors: {description: Each HOST:PORT by the variable that names it., type: dict, required: true}
"""

import socket

from ..module_utils.host import Host


def main() -> None:
    host, problems = Host({"doors": {"type": "dict", "required": True}}), []
    for variable, door in host.params["doors"].items():
        name, _, port = door.rpartition(":")
        try:
            socket.create_connection((name, int(port)), timeout=10).close()
        except OSError as error:
            problems.append(f"This host cannot reach {door}, of {variable}: {error}. Nothing was changed.")
    if problems:
        host.fail("\n".join(problems))
    host.finish(changed=False)


if __name__ == "__main__":
    main()
