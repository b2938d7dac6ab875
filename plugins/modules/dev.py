#!/usr/bin/python
DOCUMENTATION = """
module: dev
short_description: Run a local Airflow in this machine's Docker
description: All containers share the database's network, of which only the UI's port is open, on the loopback address.
author: The airflow-hybrid maintainers
options:
  name: {description: The first part of each container's name., type: str, required: true}
  state: {description: Stopped keeps the history., type: str, required: true, choices: [started, stopped, absent]}
  images: {description: Those of airflow and services., type: dict}
  port: {description: The UI's port., type: int}
  settings: {description: The content of settings.json., type: dict}
  files: {description: More files beside it., type: dict}
  objects: {description: Connections and Variables and pools., type: dict}
  mounts: {description: Each folder of this machine by its place in the containers., type: dict}
"""

import base64
import hashlib
import json
import os
import secrets
import shutil
from pathlib import Path

from ..module_utils.container import fill
from ..module_utils.docker import Docker
from ..module_utils.host import Host, Json, tail, wait_until

COMPONENTS = ("api-server", "scheduler", "dag-processor", "triggerer")
KEYS = ("admin", "database", "fernet", "jwt", "session")
CONFINED = "--cap-drop=ALL", "--security-opt=no-new-privileges"


class Local:
    def __init__(self, host: Host) -> None:
        self.host, self.name = host, host.params["name"]
        self.folder = Path(
            os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state", "airflow-hybrid", self.name
        )
        self.files, self.database = self.folder / "files", f"{self.name}-database"

    def containers(self, *filters: str) -> list[str]:
        return self.host.run(
            "docker", "ps", "--all", "--quiet", f"--filter=label=airflow-hybrid.dev={self.name}", *filters
        ).split()

    def stop(self) -> bool:
        # Otherwise its next start begins with a recovery.
        self.host.attempt("docker", "stop", self.database)
        if containers := self.containers():
            self.host.run("docker", "rm", "--force", *containers)
        self.host.attempt("docker", "network", "rm", self.name)
        return bool(containers)

    def delete(self) -> bool:
        volumes = [it for it in (self.database, f"{self.name}-home") if Docker(self.host).inspect("volume", it)]
        if volumes:
            self.host.run("docker", "volume", "rm", *volumes)
        if self.folder.exists():
            shutil.rmtree(self.folder)
        return bool(volumes)

    def keys(self) -> dict[str, str]:
        """They stay, since the database is encrypted with them. One without its keys is of no use."""
        if not self.files.exists():
            self.delete()
            new = {name: secrets.token_hex(8 if name == "admin" else 32) for name in KEYS}
            return new | {"fernet": base64.urlsafe_b64encode(os.urandom(32)).decode()}
        return {name: (self.files / name).read_text() for name in KEYS}

    def start(self, keys: dict[str, str], plan: str) -> None:
        host, given = self.host, self.host.params
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        fill(self.files, keys | given["files"] | {"settings.json": json.dumps(given["settings"])})
        labels = "--detach", f"--label=airflow-hybrid.dev={self.name}", f"--label=airflow-hybrid.plan={plan}", *CONFINED
        data = f"--volume={self.database}:/var/tmp", "--env=PGDATA=/var/tmp/data"
        services = given["images"]["services"]
        host.run("docker", "network", "create", self.name)
        if host.attempt(
            "docker",
            "run",
            "--rm",
            "--network=none",
            *data,
            "--entrypoint=test",
            services,
            "-e",
            "/var/tmp/data/PG_VERSION",
        )[0]:
            host.run(
                "docker",
                "run",
                "--rm",
                "--network=none",
                *data,
                "--entrypoint=initdb",
                services,
                "--username=postgres",
                "--auth=trust",
            )
        host.run(
            *("docker", "run", *labels, f"--name={self.database}", *data, f"--publish=127.0.0.1:{given['port']}:8080"),
            *(f"--network={self.name}", "--entrypoint=postgres", services, "-k", "/tmp", "--synchronous_commit=off"),
        )
        self.awaits(self.database, "pg_isready", "--host=127.0.0.1")
        airflow = [
            *(f"--network=container:{self.database}", f"--volume={self.files}:/etc/airflow-hybrid:ro", "--shm-size=1g"),
            *(f"--volume={self.name}-home:/home/airflow", f"--group-add={os.getgid()}"),
            *(f"--volume={source}:{place}:ro" for place, source in given["mounts"].items()),
            given["images"]["airflow"],
        ]
        self.admin(airflow, "prepare", {"schema": True, "admin": True})
        self.admin(airflow, "sync", {"wanted": given["objects"], "take_over": True})
        for component in COMPONENTS:
            host.run(
                "docker", "run", *labels, "--restart=on-failure", f"--name={self.name}-{component}", *airflow, component
            )
        self.awaits(
            f"{self.name}-api-server", "curl", "--fail", "--noproxy", "*", "http://127.0.0.1:8080/api/v2/version"
        )
        for component in COMPONENTS[1:]:
            self.awaits(f"{self.name}-{component}", "grep", "--quiet", '"problem": ""', "/run/airflow/status.json")

    def admin(self, airflow: list[str], command: str, arguments: Json) -> None:
        words = "docker", "run", "--rm", "--interactive", *CONFINED, *airflow, "admin", command
        if problems := json.loads(self.host.run(*words, data=json.dumps(arguments))).get("problems"):
            self.host.fail("\n".join(problems))

    def awaits(self, container: str, *probe: str) -> None:
        def is_ready() -> bool:
            state = Docker(self.host).inspect("container", container) or {}
            return state["RestartCount"] or not state["State"]["Running"] or is_well()

        def is_well() -> bool:
            return not self.host.attempt("docker", "exec", container, *probe)[0]

        if not (wait_until(is_ready, 300) and is_well()):
            output = "\n".join(self.host.attempt("docker", "logs", "--tail=25", container)[1:])
            self.stop()
            self.host.fail(f"{container} did not start:\n{tail(output)}")


def main() -> None:
    mappings = {name: {"type": "dict"} for name in ("images", "settings", "files", "objects", "mounts")}
    state = {"required": True, "choices": ["started", "stopped", "absent"]}
    host = Host({"name": {"required": True}, "state": state, "port": {"type": "int"}, **mappings})
    local = Local(host)
    if host.check_mode:
        host.fail("dev.yml has no check mode.")
    if host.params["state"] != "started":
        host.finish(changed=local.stop() | (host.params["state"] == "absent" and local.delete()))
    plan = hashlib.sha256(json.dumps(host.params, sort_keys=True).encode()).hexdigest()
    running = local.containers(f"--filter=label=airflow-hybrid.plan={plan}", "--filter=status=running")
    if changed := len(running) != len(COMPONENTS) + 1 or not local.files.exists():
        local.stop()
        local.start(local.keys(), plan)
    host.finish(changed=changed, password=local.keys()["admin"])


if __name__ == "__main__":
    main()
