"""The Docker engine under the lab: the machine's own if one runs, otherwise a private one."""

import os
import shutil
from pathlib import Path

from lab.daemon import Daemon
from lab.machine import AS_ROOT, NAME, SHARED, install, run, step, succeeds, wait_for

PRIVATE = Daemon("dockerd")
RUNTIME = Path("/run") / NAME
SOCKET = f"unix://{RUNTIME}/docker.sock"


def connect() -> None:
    """Point the docker command at the engine that holds the lab, starting it if need be."""
    if not SHARED.exists():
        run(*AS_ROOT, "install", "--directory", f"--owner={os.getuid()}", SHARED)
    if not PRIVATE.log.exists():
        if not succeeds("docker", "info") and not shutil.which("dockerd", path="/usr/bin:/usr/sbin"):
            install("docker.io")
        if not shutil.which("docker"):
            install("docker-cli", "docker-buildx")
        if succeeds("docker", "info"):
            return
    os.environ["DOCKER_HOST"] = SOCKET
    if not PRIVATE.pid():
        with step("Starting a private Docker engine that leaves this machine's firewall alone"):
            _start()


def _start() -> None:
    # A killed engine leaves process ids that would stop the next one, which clears up the rest.
    run(*AS_ROOT, "rm", "--force", RUNTIME / "docker.pid", RUNTIME / "containerd/containerd.pid")
    (SHARED / "daemon.json").write_text("{}")
    PRIVATE.start(
        *AS_ROOT,
        "dockerd",
        f"--config-file={SHARED}/daemon.json",
        f"--data-root={SHARED}/docker",
        f"--exec-root={RUNTIME}",
        f"--pidfile={RUNTIME}/docker.pid",
        f"--host={SOCKET}",
        f"--group={os.getgid()}",
        "--iptables=false",
        "--ip6tables=false",
        "--ip-masq=false",
        "--ip-forward=false",
        "--bridge=none",
    )
    wait_for(f"Docker to start (see {PRIVATE.log})", lambda: succeeds("docker", "info"))


def remove() -> None:
    PRIVATE.stop()
    _clear(RUNTIME)
    _clear(SHARED)


def _clear(folder: Path) -> None:
    mounts = [Path(line.split()[1]) for line in Path("/proc/mounts").read_text().splitlines()]
    for mount in reversed(mounts):
        if mount.is_relative_to(folder):
            run(*AS_ROOT, "umount", "--lazy", mount)
    run(*AS_ROOT, "rm", "--recursive", "--force", "--one-file-system", folder)
