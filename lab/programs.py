"""Helm and Kubernetes from conda-forge: native where such a build is served, otherwise x86_64 under QEMU."""

import platform
import shlex
from pathlib import Path

from lab import conda
from lab.machine import CHECKOUT, install, step

KUBERNETES = "1.34.3"
CLIENTS = {"kubernetes-helm": "4.2.0", "kubernetes-client": KUBERNETES}
HELM_3 = {"kubernetes-helm": "3.19.0"}
SERVERS = {"kubernetes-server": KUBERNETES, "kubernetes-node": KUBERNETES, "coredns": "1.8.4"}
NATIVE = {"x86_64": "linux-64", "aarch64": "linux-aarch64"}[platform.machine()]
EMULATOR = "qemu-x86_64 -L /usr/x86_64-linux-gnu"
PREFIX = CHECKOUT / ".venv/conda"


def fetch(packages: dict[str, str]) -> dict[Path, str]:
    """Each program of these packages, with the emulator that it needs, if any."""
    programs: dict[Path, str] = {}
    for name, version in packages.items():
        prefix = PREFIX / f"{name}-{version}"
        emulator = prefix / "emulator"
        if not emulator.exists():
            with step(f"Installing {name} {version} from conda-forge"):
                subdir = conda.apart(conda.alone, f"{name}=={version}", prefix, [NATIVE, "linux-64"])
                emulator.write_text("" if subdir == NATIVE else EMULATOR)
        programs |= dict.fromkeys((prefix / "bin").iterdir(), emulator.read_text())
    return programs


def fetch_with_libraries(name: str, version: str, subdir: str = "linux-64") -> tuple[Path, str]:
    """The folder of a package that needs others, with the emulator that it needs."""
    prefix = PREFIX / f"{name}-{version}"
    if not (done := prefix / "done").exists():
        with step(f"Installing {name} {version} from conda-forge"):
            conda.apart(conda.with_libraries, f"{name}=={version}", prefix, [subdir, "noarch"])
            done.touch()
    return prefix, "" if subdir == NATIVE else EMULATOR


def oldest_python() -> Path:
    """That of Ubuntu 22.04, the oldest that a host may have."""
    return fetch_with_libraries("python", "3.10.20", NATIVE)[0] / "bin/python"


def install_clients() -> None:
    named = [(program.name, program, emulator) for program, emulator in fetch(CLIENTS).items()]
    named += [("helm3", program, emulator) for program, emulator in fetch(HELM_3).items()]
    for name, program, emulator in named:
        if emulator:
            install("qemu-user", "libc6-amd64-cross")
        wrapper = CHECKOUT / ".venv/bin" / name
        wrapper.write_text(f'#!/bin/sh\nexec {emulator} {shlex.quote(str(program))} "$@"\n')
        wrapper.chmod(0o755)
