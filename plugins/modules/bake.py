#!/usr/bin/python
DOCUMENTATION = """
module: bake
short_description: Find or build the image on this host's Docker
description:
  - Takes the most complete stage that the registry has, and builds the rest on it.
  - Returns the image by digest if the registry has it, by tag if it was built now, and otherwise null.
  - The action of the same name supplies the arguments.
author: The airflow-hybrid maintainers
options:
  image: {description: A ready image to pull in place of a build., type: str}
  repository: {description: Where the stages are kept., type: str}
  tags: {description: Each stage's tag in the order of building. ARCHITECTURE is filled in., type: list, elements: str}
  logins: {description: Registry logins., type: list, elements: dict, default: []}
  context: {description: The archive to build from. Without it nothing is built., type: path}
  base: {description: The image to build on. By default Debian is bootstrapped., type: str}
  refresh: {description: Text whose change fetches Debian's updates., type: str, default: ""}
  proxy: {description: A proxy for package downloads., type: str}
  no_proxy: {description: Hosts to reach without it., type: list, elements: str, default: []}
  index: {description: A Python package index to ask first., type: str}
  ca: {description: The CA bundle for Python package downloads., type: str}
  addresses: {description: JSON that gives the addresses in requirements their logins., type: str}
  resolve: {description: Only return the lock for the requests in these folders., type: list, elements: str}
  local: {description: Ask no registry for the stages., type: bool, default: false}
  findings: {description: Also return the faults of the image's providers., type: bool, default: false}
"""

import base64
import hashlib
import json
import os
import re
import shutil
import tempfile
import uuid
from pathlib import Path

from ..module_utils.docker import LABEL, LOGINS, Docker
from ..module_utils.host import Host, tail

# Where a stage keeps what it added.
LOCKS = {"packages": "added.lock", "extra": "extra.lock"}


def proxy_variables(host: Host) -> dict[str, str]:
    proxy = host.params["proxy"]
    return {"http_proxy": proxy, "https_proxy": proxy, "no_proxy": ",".join(host.params["no_proxy"])} if proxy else {}


def exists(docker: Docker, tag: str) -> bool:
    return bool(docker.inspect("image", tag)) if docker.host.params["local"] else docker.in_registry(tag)


def bootstrap(host: Host) -> str:
    name = f"airflow-hybrid-base:trixie-{hashlib.sha256(host.params['refresh'].encode()).hexdigest()[:8]}"
    if not Docker(host).inspect("image", name):
        # Nothing that is baked this way is ever released.
        if host.params["local"] and (os.geteuid() or not shutil.which("mmdebstrap")):
            return "debian:13-slim"
        if not shutil.which("mmdebstrap"):
            host.fail(
                "The base image needs Debian's mmdebstrap. Install it, or set airflow_base_image to a Debian 13 image."
            )
        with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
            archive = Path(folder, "base.tar")
            skipped = [f"--dpkgopt=path-exclude=/usr/share/{part}/*" for part in ("doc", "man", "info", "locale")]
            skipped.append("--dpkgopt=path-include=/usr/share/doc/*/copyright")
            words = "mmdebstrap", "--variant=apt", *skipped, "trixie", str(archive)
            code, out, error = host.attempt(*words, environ_update=proxy_variables(host))
            if code:
                host.fail(
                    f"mmdebstrap failed: {tail(error or out)}\nIf this host cannot reach Debian's archive, or is too "
                    "old to have Debian 13's keys, set airflow_base_image to a Debian 13 image."
                )
            host.run("docker", "import", archive, name)
    return name


def build(docker: Docker, stages: dict[str, str]) -> list[str]:
    """`stages` has each stage's full tag, in the order of building. Returns those that had to be built."""
    host, names = docker.host, list(stages)
    have = next((name for name in reversed(names[:-1]) if exists(docker, stages[name])), None)
    missing = names[names.index(have) + 1 :] if have else names
    # The last stage needs no installer, so it needs no base.
    base = stages[have] if have and len(missing) == 1 else host.params["base"] or bootstrap(host)
    options = [f"--build-arg=BASE={base}"]
    for stage in missing:
        if stage != names[0]:
            below = names[names.index(stage) - 1]
            options.append(f"--build-arg={below.upper()}={stages[below]}")
        target = (f"--target={stage}", f"--tag={stages[stage]}", f"--label={LABEL}={stage}")
        run_build(docker, f"The image's {stage} stage could not be built", *options, *target)
    return missing


def resolve(docker: Docker, airflow: str) -> str:
    host = docker.host
    arguments = {
        "BASE": host.params["base"] or bootstrap(host),
        "REQUESTS": " ".join(host.params["resolve"]),
        "ATTEMPT": uuid.uuid4().hex,
    } | ({"AIRFLOW": airflow} if exists(docker, airflow) else {})
    options = [f"--build-arg={name}={value}" for name, value in arguments.items()]
    with tempfile.TemporaryDirectory() as folder:
        target = ("--target=resolved", f"--output=type=local,dest={folder}")
        run_build(docker, "The packages could not be resolved", *options, *target)
        # Ansible would blank any word of the text that happens to be a password.
        return base64.b64encode(Path(folder, "added.lock").read_bytes()).decode()


def run_build(docker: Docker, failure: str, *more: str) -> None:
    host = docker.host
    options = ["--network=host", "--progress=plain", f"--build-arg=REFRESH={host.params['refresh']}", *more]
    options += [f"--build-arg={name}" for name in proxy_variables(host)]
    with tempfile.TemporaryDirectory() as folder:
        for secret, parameter in {"ca": "ca", "index": "index", "logins": "addresses"}.items():
            if host.params[parameter]:
                Path(folder, secret).write_text(host.params[parameter])
                options.append(f"--secret=id={secret},src={folder}/{secret}")
        code, _, log = docker.remote(
            *("build", *options, "-"),
            data=Path(host.params["context"]).read_bytes(),
            binary_data=True,
            environ_update=proxy_variables(host) | {"DOCKER_BUILDKIT": "1", "BUILDX_NO_DEFAULT_ATTESTATIONS": "1"},
        )
    if code:
        host.fail(f"{failure}:\n{cause(log)}")


def read(host: Host, image: str, name: str) -> str:
    return host.run("docker", "run", "--rm", "--network=none", "--entrypoint=cat", image, f"/opt/airflow/{name}")


def findings(host: Host, image: str) -> list[str]:
    return list(json.loads(read(host, image, "providers.json"))) if host.params["findings"] else []


def cause(log: str) -> str:
    """What the failed step printed, without BuildKit's frame around it."""
    failed = re.search(r"^(#\d+) ERROR", log, re.MULTILINE)
    printed = re.findall(rf"^{failed[1]} [\d.]+ (.*)", log, re.MULTILINE) if failed else []
    return tail("\n".join(printed) or log)


def main() -> None:
    host = Host(
        {
            **{name: {} for name in ("image", "repository", "base")},
            **{name: {"no_log": True} for name in ("proxy", "index", "addresses")},
            "resolve": {"type": "list", "elements": "str"},
            **{name: {"type": "bool", "default": False} for name in ("findings", "local")},
            "no_proxy": {"type": "list", "elements": "str", "default": []},
            "ca": {},
            "refresh": {"default": ""},
            "tags": {"type": "list", "elements": "str"},
            "context": {"type": "path"},
            "logins": LOGINS,
        }
    )
    docker = Docker(host)
    if image := host.params["image"]:
        host.finish(changed=docker.pull(image), image=image, tags=[], built=False)
    architecture = host.run("docker", "version", "--format={{.Server.Arch}}")
    tags = [f"{host.params['repository']}:{tag.replace('ARCHITECTURE', architecture)}" for tag in host.params["tags"]]
    stages = {tag.rpartition(":")[2].partition("-")[0]: tag for tag in tags}
    if host.params["resolve"]:
        host.finish(changed=True, lock=resolve(docker, stages["airflow"]))
    if host.params["context"]:
        locks = {stage: read(host, stages[stage], LOCKS[stage]) for stage in build(docker, stages) if stage in LOCKS}
        host.finish(changed=True, image=tags[-1], tags=tags, built=True, locks=locks, findings=findings(host, tags[-1]))
    if exists(docker, tags[-1]):
        if (found := (docker.inspect("image", tags[-1]) or {})["Architecture"]) != architecture:
            host.fail(f"{tags[-1]} is for {found}, and this machine for {architecture}. Give each its own repository.")
        image = tags[-1] if host.params["local"] else docker.digest(tags[-1])
        host.finish(changed=False, image=image, tags=tags, built=False, findings=findings(host, tags[-1]))
    host.finish(changed=False, image=None, tags=tags, built=False)


if __name__ == "__main__":
    main()
