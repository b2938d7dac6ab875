"""Runs uv. Logins are put into addresses on the way in, and taken out of all that comes back."""

import os
import platform
import re
import subprocess
import sys
import tomllib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from packaging.version import Version

from . import pins
from .pins import Pin
from .request import PackageError, no_login

CANNOT_BUILD = re.compile(r"Failed to build|The build backend returned an error")


class UvError(PackageError):
    pass


class ConflictError(UvError):
    pass


class BuildError(UvError):
    pass


@dataclass(frozen=True)
class Release:
    version: Version
    # Not every index tells.
    day: datetime | None


@dataclass
class Uv:
    work: Path
    options: list[str] = field(default_factory=list)
    # The same address without its login, and with it.
    logins: dict[str, str] = field(default_factory=dict)
    # Installs a compiler, and returns whether it was missing.
    equip: Callable[[], bool] = bool

    def __post_init__(self) -> None:
        linux = "sys_platform == 'linux' and implementation_name == 'cpython'"
        python = f"python_version == '{sys.version_info.major}.{sys.version_info.minor}'"
        machines = " or ".join(f"platform_machine == '{it}'" for it in pins.MACHINES)
        (self.work / "pyproject.toml").write_text(
            f'[tool.uv]\nenvironments = ["{linux} and {python} and ({machines})"]\n'
            f"required-environments = [\"{linux} and {python} and platform_machine == '{platform.machine()}'\"]\n"
        )

    def solve(
        self, lines: Iterable[str], bounds: Iterable[str], prefer: Iterable[Pin] = (), *, hashes: bool = False
    ) -> list[Pin]:
        """For both kinds of machine. A preferred version is taken unless something excludes it."""
        output = self._file("solved.txt", (pin.exact for pin in prefer if pin.version))
        self._compile(lines, bounds, "--universal", f"--output-file={output}", *["--generate-hashes"] * hashes)
        return pins.parse(no_login(output.read_text()))

    def newest(self, lines: Iterable[str], bounds: Iterable[str] = ()) -> dict[str, Release]:
        """The best release for each line by itself: a final one if there is any."""
        releases = {}
        for found in tomllib.loads(self._compile(lines, bounds, "--no-deps", "--format=pylock.toml")).get(
            "packages", []
        ):
            if files := [*found.get("wheels", []), *filter(None, [found.get("sdist")])]:
                days = [file["upload-time"] for file in files if "upload-time" in file]
                releases[found["name"]] = Release(Version(found["version"]), min(days, default=None))
        return releases

    def identify(self, address: str) -> Pin:
        """The name of the package at an address, and for git its commit."""
        (pin,) = pins.parse(no_login(self._compile([address], [], "--no-deps")))
        return pin

    def install(self, wanted: Iterable[Pin], prefix: Path) -> None:
        file = self._file("install.txt", map(str, wanted))
        options = [it for it in self._options() if not it.startswith(("--constraints", "--prerelease"))]
        command = ("install", "--quiet", "--no-deps", f"--prefix={prefix}", f"--requirement={file}", *options)
        try:
            self.pip(*command, "--no-build")
        except UvError:
            # Without a compiler some packages would build, and silently leave out their fast parts.
            self.equip()
            self.pip(*command)

    def pip(self, *arguments: str) -> str:
        done = subprocess.run(
            ["uv", "pip", *arguments, f"--python={sys.executable}", "--color=never"],
            cwd=self.work,
            env=os.environ
            | {"UV_NO_CACHE": "0", "UV_CACHE_DIR": str(self.work / "cache"), "UV_LINK_MODE": "copy"}
            | {"UV_NO_WRAP": "1", "GIT_TERMINAL_PROMPT": "0"},
            capture_output=True,
            text=True,
            check=False,
        )
        if not done.returncode:
            return done.stdout
        said = no_login(done.stderr).strip()
        if CANNOT_BUILD.search(said):
            raise BuildError(said)
        raise (ConflictError if "No solution found" in said else UvError)(said)

    def _compile(self, lines: Iterable[str], bounds: Iterable[str], *more: str) -> str:
        files = str(self._file("wanted.in", lines)), f"--constraints={self._file('bounds.in', bounds)}"
        command = ("compile", "--quiet", "--no-header", "--no-annotate", *files, *self._options(), *more)
        try:
            return self.pip(*command)
        except BuildError:
            # Some source packages cannot even list their dependencies without a compiler.
            if not self.equip():
                raise
        return self.pip(*command)

    def _options(self) -> list[str]:
        return [self._with_login(option) for option in self.options]

    def _file(self, name: str, lines: Iterable[str]) -> Path:
        (file := self.work / name).write_text("".join(f"{self._with_login(line)}\n" for line in lines))
        return file

    def _with_login(self, text: str) -> str:
        known = max((address for address in self.logins if address in text), key=len, default="")
        return text.replace(known, self.logins[known], 1) if known else text
