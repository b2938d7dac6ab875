"""Who deploys, and from which commits."""

import getpass
import os
import shutil
import subprocess
from datetime import UTC, datetime

from ..contract import Json
from ..inventory.asked import Inventory

ANCESTORS = 5000


def commits(inventory: Inventory) -> dict[str, list[str]]:
    """For the DAGs and the inventory, where Git holds them: the commit, then its ancestors."""
    cluster = inventory["cluster"]
    folders = {"DAGs": None if cluster["image"] else cluster["dags_dir"], "inventory": inventory["folder"]}
    found = {source: _history(folder) for source, folder in folders.items() if folder and shutil.which("git")}
    return {source: history for source, history in found.items() if history}


def of_dags(cluster: Json) -> str | None:
    return next(iter(_history(cluster["dags_dir"])), None) if cluster["dags_dir"] and shutil.which("git") else None


def operator() -> str:
    """In CI, the user is the same for everyone."""
    return os.environ.get("GITHUB_ACTOR") or os.environ.get("GITLAB_USER_LOGIN") or getpass.getuser()


def _history(folder: str) -> list[str]:
    command = ["git", "-C", folder, "rev-list", f"--max-count={ANCESTORS}", "HEAD", "--"]
    return [
        commit[:12] for commit in subprocess.run(command, capture_output=True, text=True, check=False).stdout.split()
    ]


def deployed(found: dict[str, list[str]]) -> Json:
    """For the record. `found` is what `commits` returns."""
    at = datetime.now(UTC).isoformat(timespec="seconds")
    return {"by": operator(), "at": at, "commit": next((history[0] for history in found.values()), None)}
