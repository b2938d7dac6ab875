#!/usr/bin/python
DOCUMENTATION = """
module: same_base
short_description: Whether a running image can stay in the place of a new one
description: It can if both differ only in the layer with the team's own files, and the registry still has it.
author: The airflow-hybrid maintainers
options:
  images: {description: The new image and the running one., type: list, elements: str, required: true}
  logins: {description: Registry logins., type: list, elements: dict, default: []}
"""

import re

from ..module_utils.docker import LOGINS, Docker
from ..module_utils.host import Host


def base(host: Host, image: str) -> object:
    """Someone may have built on our image, and that last layer can hold anything."""
    if not (found := Docker(host).inspect("image", image)):
        return image
    last = host.run("docker", "history", "--no-trunc", "--format={{.CreatedBy}}", image).partition("\n")[0]
    repository = re.sub(r"(:[^/]+|@.*)$", "", image)
    return (repository, found["RootFS"]["Layers"][:-1], found["Config"]) if last.startswith("COPY code/ ") else image


def main() -> None:
    host = Host({"images": {"type": "list", "elements": "str", "required": True}, "logins": LOGINS})
    new, running = host.params["images"]
    host.finish(changed=False, same=base(host, new) == base(host, running) and Docker(host).in_registry(running))


if __name__ == "__main__":
    main()
