"""Debian's packages: the team's, the tools to compile with, and the libraries that compiled code needs."""

import os
import re
import subprocess
from collections.abc import Iterable
from importlib.metadata import distributions
from pathlib import Path

from .request import PackageError

# Enough for the database, LDAP and Kerberos drivers that come without a wheel.
TOOLS = [
    *("build-essential", "pkg-config", "python3-dev"),
    *("libffi-dev", "libkrb5-dev", "libldap-dev", "libmariadb-dev", "libpq-dev", "libsasl2-dev", "libssl-dev"),
    "unixodbc-dev",
]
# Published wheels, such as pyodbc's and LightGBM's, leave these to the system.
UNBUNDLED = {"libodbc.so.2": "libodbc2", "libgomp.so.1": "libgomp1"}


def install(wanted: Iterable[str]) -> bool:
    """Returns whether any was missing."""
    present = _run("dpkg-query", "--show", "--showformat=${db:Status-Status} ${Package}\n").stdout.splitlines()
    if not (missing := [name for name in wanted if f"installed {name}" not in present]):
        return False
    for command in (["update"], ["install", "--yes", "--no-install-recommends", *missing], ["distclean"]):
        if (done := _run("apt-get", *command)).returncode:
            raise PackageError(f"Debian's {', '.join(missing)} cannot be installed:\n{done.stderr.strip()}")
    return True


def libraries(site: Path) -> list[str]:
    """The packages whose libraries the code here is linked to."""
    wanted, linked = set(), set()
    for found in distributions(path=[str(site)]):
        files = [str(file.locate()) for file in found.files or [] if ".so" in file.suffixes]
        said = _run("ldd", *files).stdout if files else ""
        wanted |= {package for library, package in UNBUNDLED.items() if f"\t{library} => " in said}
        # A published wheel has another tag, and brings the rest of its libraries.
        if re.search(r"^Tag: .*-linux_", found.read_text("WHEEL") or "", re.MULTILINE):
            linked |= {os.path.realpath(path) for path in re.findall(r"=> (/\S+)", said)}
    owners = _run("dpkg-query", "--search", *sorted(linked)).stdout if linked else ""
    return sorted(wanted | set(re.findall(r"^([a-z0-9][a-z0-9+.-]+)[:,]", owners, re.MULTILINE)))


def _run(*command: str) -> subprocess.CompletedProcess[str]:
    quiet = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
    return subprocess.run(command, env=quiet, capture_output=True, text=True, check=False)
