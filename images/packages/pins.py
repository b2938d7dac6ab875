"""Resolved packages, and their form in a lock: a pip requirements file with hashes."""

import platform
import re
from collections.abc import Iterable
from dataclasses import dataclass

from packaging.markers import Marker
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

MACHINES = ("aarch64", "x86_64")


@dataclass(frozen=True)
class Pin:
    name: str
    version: str = ""
    url: str = ""
    machines: tuple[str, ...] = MACHINES
    hashes: tuple[str, ...] = ()
    # For a git commit, the address with the branch or tag that led to it.
    asked: str = ""

    @property
    def release(self) -> str:
        return self.version or self.url

    @property
    def exact(self) -> str:
        return f"{self.name} @ {self.url}" if self.url else f"{self.name}=={self.version}"

    def __str__(self) -> str:
        marker = "" if self.machines == MACHINES else f" ; platform_machine == '{self.machines[0]}'"
        hashes = "".join(f" \\\n    --hash={it}" for it in self.hashes)
        return f"{self.exact}{marker}{hashes}" + (f"  # {self.asked}" if self.asked else "")


def parse(text: str) -> list[Pin]:
    """What is for neither of an image's machines is left out. Raises ValueError for a line that is no pin."""
    pins = []
    for line in re.sub(r"\\\r?\n", " ", text).splitlines():
        words, _, comment = f" {line}".partition(" #")
        if not words.strip() or words.lstrip().startswith("-"):
            continue
        found = Requirement(words.partition("--hash")[0].strip())
        versions = [it.version for it in found.specifier if it.operator == "=="]
        if not (versions or found.url):
            raise ValueError(f"{found} has no exact version")
        if machines := tuple(it for it in MACHINES if applies(found.marker, it)):
            hashes = tuple(re.findall(r"--hash=(\S+)", words))
            asked = comment.strip() if found.url else ""
            pins.append(Pin(canonicalize_name(found.name), "".join(versions), found.url or "", machines, hashes, asked))
    return pins


def render(pins: Iterable[Pin]) -> str:
    return "".join(f"{pin}\n" for pin in pins)


def applies(marker: Marker | None, machine: str) -> bool:
    """The system is spelled out, since the bake reads pins on any."""
    image = {
        "implementation_name": "cpython",
        "os_name": "posix",
        "platform_machine": machine,
        "platform_python_implementation": "CPython",
        "platform_system": "Linux",
        "sys_platform": "linux",
    }
    return marker is None or marker.evaluate(image)


def here(pins: Iterable[Pin]) -> dict[str, Pin]:
    """For this machine. A later pin replaces an earlier one."""
    return {pin.name: pin for pin in pins if platform.machine() in pin.machines}


def over(below: list[Pin], changes: list[Pin]) -> list[Pin]:
    changed = {pin.name for pin in changes}
    return [pin for pin in below if pin.name not in changed] + changes
