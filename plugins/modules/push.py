#!/usr/bin/python
DOCUMENTATION = """
module: push
short_description: Push a baked image and the stages below it
description: Returns the image by digest.
author: The airflow-hybrid maintainers
options:
  tags: {description: Each stage's tag. The image's own is last., type: list, elements: str, required: true}
  logins: {description: Registry logins., type: list, elements: dict, default: []}
"""

from ..module_utils.docker import LOGINS, Docker
from ..module_utils.host import Host, tail


def main() -> None:
    host = Host({"tags": {"type": "list", "elements": "str", "required": True}, "logins": LOGINS})
    docker, tags = Docker(host), host.params["tags"]
    # A stage that this host lacks is one that the registry already has.
    for tag in (tag for tag in tags if docker.inspect("image", tag)):
        code, _, error = docker.remote("push", "--quiet", tag)
        if code:
            host.fail(f"{tag} cannot be pushed: {tail(error)}")
    host.finish(changed=True, image=docker.digest(tags[-1]))


if __name__ == "__main__":
    main()
