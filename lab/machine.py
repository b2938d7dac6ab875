"""The machine that the lab runs on: its folders, commands and Debian packages."""

import os
import shlex
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

NAME = "airflow-hybrid-lab"
CHECKOUT = Path(__file__).resolve().parent.parent
LOCAL = CHECKOUT / ".lab"
# A machine has one lab, so any checkout can find and remove what another left behind.
SHARED = Path("/var/lib") / NAME
AS_ROOT = [] if os.geteuid() == 0 else ["sudo"]


class LabError(Exception):
    """A step failed. The message says why."""


def run(*command: str | Path, stdin: str = "") -> str:
    words = [str(word) for word in command]
    result = subprocess.run(words, input=stdin, capture_output=True, text=True, check=False)
    if result.returncode:
        raise LabError(f"{shlex.join(words)} failed:\n{result.stdout[-4000:]}{result.stderr[-4000:]}")
    return result.stdout.strip()


def succeeds(*command: str | Path) -> bool:
    try:
        run(*command)
    except (LabError, FileNotFoundError):
        return False
    return True


def wait_for(what: str, ready: Callable[[], bool], seconds: float = 90) -> None:
    deadline = time.monotonic() + seconds
    while not ready():
        if time.monotonic() > deadline:
            raise LabError(f"Waited {seconds} s for {what}.")
        time.sleep(0.3)


@contextmanager
def step(title: str) -> Iterator[None]:
    """Announce a step, and show every ten seconds that it is still going."""
    started = time.monotonic()
    done = threading.Event()

    def tick() -> None:
        while not done.wait(10):
            print(f"     {time.monotonic() - started:.0f} s", file=sys.stderr, flush=True)

    print(f"lab: {title}", file=sys.stderr, flush=True)
    threading.Thread(target=tick, daemon=True).start()
    try:
        yield
    finally:
        done.set()


def install(*packages: str) -> None:
    missing = [package for package in packages if not _installed(package)]
    if missing:
        with step(f"Installing the Debian packages {', '.join(missing)}"):
            apt = [*AS_ROOT, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get"]
            run(*apt, "update")
            run(*apt, "install", "--yes", "--no-install-recommends", *missing)


def _installed(package: str) -> bool:
    query = ["dpkg-query", "--show", "--showformat=${db:Status-Status}", package]
    return subprocess.run(query, capture_output=True, text=True, check=False).stdout == "installed"
