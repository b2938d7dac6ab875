#!/usr/bin/python
DOCUMENTATION = """
module: admin
short_description: Run one of the image's admin commands
description: Returns the command's answer, and fails if that lists problems.
author: The airflow-hybrid maintainers
options:
  command: {description: A module of airflow_hybrid.admin or rotate-fernet-key., type: str, required: true}
  arguments: {description: Its arguments., type: dict, default: {}}
  container: {description: The image and files to run it with. By default the scheduler's., type: dict}
  image: {description: Another image to run with the scheduler's files., type: str}
  input: {description: A file that the command finds at /run/airflow-input., type: path}
  logins: {description: Registry logins to pull that image with first., type: list, elements: dict, default: []}
"""

import json
import tempfile
from pathlib import Path

from ..module_utils.container import CONTAINER, Container, fill, on_host
from ..module_utils.docker import LOGINS, Docker, local
from ..module_utils.host import Host, Json, tail

WRITES = {"prepare", "prove", "hold", "resume", "dags", "rotate-fernet-key"}


def only_reads(host: Host, command: str, given: Json) -> bool:
    """Whether it can be run in check mode."""
    if command in {"gate", "identity"}:
        return bool(Docker(host).inspect("image", given["image"]))
    if command == "sync":
        return any(it.variables()["IMAGE"] == local(given["image"]) for it in on_host(host, "scheduler"))
    return command == "status" or bool(command == "dags" and host.params["arguments"]["request"].get("dry"))


def main() -> None:
    host = Host(
        {
            "command": {"required": True},
            "arguments": {"type": "dict", "default": {}},
            "container": {"type": "dict", "options": CONTAINER},
            "image": {},
            "input": {"type": "path"},
            "logins": LOGINS,
        }
    )
    command, given = host.params["command"], host.params["container"]
    if host.check_mode and not only_reads(host, command, given):
        host.finish(changed=command in WRITES)
    pulled = bool(host.params["logins"]) and Docker(host).pull(given["image"])
    # With only the registry to try, the image may be of a release that lacks this command.
    if command == "logins" and not host.params["arguments"]["services"]:
        host.finish(changed=pulled)
    words = ("airflow" if command == "rotate-fernet-key" else "admin", command)
    with tempfile.TemporaryDirectory() as private:
        if given:
            image, files = local(given["image"]), Path(private, "files")
            fill(files, given["files"])
        else:
            scheduler = Container(host, "scheduler")
            image, files = host.params["image"] or scheduler.variables()["IMAGE"], scheduler.folder / "files"
        volumes = [f"--volume={files}:/etc/airflow-hybrid:ro"]
        if host.params["input"]:
            Path(host.params["input"]).chmod(0o644)
            volumes.append(f"--volume={host.params['input']}:/run/airflow-input:ro")
        code, answer, log = host.attempt(
            *("docker", "run", "--rm", "--interactive", "--network=host", "--log-driver=none", "--cap-drop=ALL"),
            *("--security-opt=no-new-privileges", *volumes, image, *words),
            data=json.dumps(host.params["arguments"]),
        )
    if code:
        # Where a time limit ended it, the place that it had reached comes first.
        stuck = "".join(log.rpartition("Timeout (")[1:]).splitlines()[:12] if "Timeout (" in log else []
        host.fail(f"The command {command} failed in the image:\n" + ("\n".join(stuck) or tail(log)))
    said = json.loads(answer) if words[0] == "admin" else {}
    if problems := said.get("problems"):
        host.fail("\n".join(problems))
    host.finish(changed=pulled or command in WRITES or bool(said.get("given_up")), answer=said)


if __name__ == "__main__":
    main()
