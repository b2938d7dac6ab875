#!/usr/bin/python
DOCUMENTATION = """
module: prune
short_description: Remove the images of old releases
description: Removes them from this host's Docker and, where it has one, from the built-in registry.
author: The airflow-hybrid maintainers
options:
  keep: {description: Images to keep besides those of containers., type: list, elements: str, required: true}
  registry: {description: The built-in registry's address., type: str}
  history: {description: The image and tags of each release to keep., type: list, elements: dict, default: []}
  logins: {description: Registry logins., type: list, elements: dict, default: []}
"""

from ..module_utils import container
from ..module_utils.docker import LOGINS, Docker
from ..module_utils.host import Host
from ..module_utils.registry import Registry


def prune_registry(host: Host, address: str) -> bool:
    registry = Registry(next(login for login in host.params["logins"] if login["registry"] == address))
    digests = registry.digests()
    kept = {release["image"].partition("@")[2] for release in host.params["history"]}
    kept |= {digests.get(tag.rpartition(":")[2]) for release in host.params["history"] for tag in release["tags"]}
    stale = set(digests.values()) - kept
    if stale and not host.check_mode:
        for digest in stale:
            registry.ask("DELETE", f"manifests/{digest}")
        collect = ("docker-registry", "garbage-collect", "/etc/docker/registry/config.yml")
        host.run("runuser", "--user=docker-registry", "--", *collect)
        host.run("docker", "builder", "prune", "--force", "--filter=until=168h")
    return bool(stale)


def main() -> None:
    host = Host(
        {
            "keep": {"type": "list", "elements": "str", "required": True},
            "registry": {},
            "history": {"type": "list", "elements": "dict", "default": []},
            "logins": LOGINS,
        }
    )
    stages = [tag for release in host.params["history"][:2] for tag in release["tags"]]
    changed = Docker(host).prune(
        [*host.params["keep"], *stages, *(it.variables()["IMAGE"] for it in container.on_host(host))]
    )
    if registry := host.params["registry"]:
        changed |= prune_registry(host, registry)
    host.finish(changed=changed)


if __name__ == "__main__":
    main()
