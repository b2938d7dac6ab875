#!/usr/bin/python
DOCUMENTATION = """
module: default_version
short_description: The Airflow version that bakes into a repository get when they name none
description: It is that of the repository's first bake, and is noted there as the label of an empty image.
author: The airflow-hybrid maintainers
options:
  repository: {description: Where the images are kept., type: str, required: true}
  first: {description: The version to note in a new repository., type: str, required: true}
  unnoted: {description: The tag that shows an earlier bake with no note and its version., type: dict, required: true}
  logins: {description: Registry logins., type: list, elements: dict, default: []}
"""

from ..module_utils.docker import LOGINS, Docker
from ..module_utils.host import Host, tail

TAG = "default-version"
LABEL = "airflow-hybrid.version"
EMPTY_ARCHIVE = bytes(1024)


def main() -> None:
    needed = {"required": True}
    host = Host({"repository": needed, "first": needed, "unnoted": needed | {"type": "dict"}, "logins": LOGINS})
    docker, repository, unnoted = Docker(host), host.params["repository"], host.params["unnoted"]
    note = f"{repository}:{TAG}"
    if docker.in_registry(note):
        host.finish(changed=False, version=(docker.inspect("image", note) or {})["Config"]["Labels"][LABEL])
    version = unnoted["version"] if docker.in_registry(f"{repository}:{unnoted['tag']}") else host.params["first"]
    if not host.check_mode:
        host.run(
            "docker", "import", f"--change=LABEL {LABEL}={version}", "-", note, data=EMPTY_ARCHIVE, binary_data=True
        )
        code, _, error = docker.remote("push", "--quiet", note)
        if code:
            host.fail(f"{note} cannot be pushed: {tail(error)}")
    host.finish(changed=True, version=version)


if __name__ == "__main__":
    main()
