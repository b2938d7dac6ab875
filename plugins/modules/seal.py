#!/usr/bin/python
DOCUMENTATION = """
module: seal
short_description: Note that this host's services are as planned
description: A later run skips their roles while neither the plan nor anything that they wrote or started has changed.
author: The airflow-hybrid maintainers
options:
  plan: {description: A fingerprint of the roles and their arguments., type: str, required: true}
"""

from ..module_utils import seal
from ..module_utils.host import Host


def main() -> None:
    host = Host({"plan": {"required": True}})
    if not host.check_mode:
        seal.make(host, "services", host.params["plan"])
    host.finish(changed=False)


if __name__ == "__main__":
    main()
