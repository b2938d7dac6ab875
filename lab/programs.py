"""Helm and Kubernetes from conda-forge: native where such a build is served, otherwise x86_64 under QEMU."""

import asyncio
import platform
import shlex
from pathlib import Path

from rattler import Gateway, GenericVirtualPackage, PackageName, RepoDataRecord, Subdir, Version, solve
from rattler import install as link
from rattler.package import BuildString

from lab.machine import CHECKOUT, LabError, install, step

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
                record = asyncio.run(_download(f"{name}=={version}", prefix))
                emulator.write_text("" if record.subdir == NATIVE else EMULATOR)
        programs |= dict.fromkeys((prefix / "bin").iterdir(), emulator.read_text())
    return programs


async def _download(spec: str, prefix: Path) -> RepoDataRecord:
    for subdir in dict.fromkeys([NATIVE, "linux-64"]):
        found = await Gateway().query(["conda-forge"], [Subdir(subdir)], [spec], recursive=False)
        if records := [record for channel in found for record in channel]:
            record = max(records, key=lambda candidate: candidate.build_number)
            await link([record], prefix, show_progress=False)
            return record
    raise LabError(f"conda-forge does not serve {spec}.")


def fetch_with_libraries(name: str, version: str, subdir: str = "linux-64") -> tuple[Path, str]:
    """The folder of a package that needs others, with the emulator that it needs."""
    prefix = PREFIX / f"{name}-{version}"
    if not (done := prefix / "done").exists():
        with step(f"Installing {name} {version} from conda-forge"):
            debian_12 = Version("2.36"), BuildString("0")
            system = [GenericVirtualPackage(PackageName(it), *debian_12) for it in ("__glibc", "__unix")]
            platforms = [Subdir(subdir), Subdir("noarch")]
            wanted = solve(["conda-forge"], [f"{name}=={version}"], platforms=platforms, virtual_packages=system)
            asyncio.run(link(asyncio.run(wanted), prefix, show_progress=False))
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
