"""Which commits the operator deploys from."""

import shutil
import subprocess

from ..inventory.asked import Inventory

ANCESTORS = 5000


def commits(inventory: Inventory) -> dict[str, list[str]]:
    """For the DAGs and the inventory, where Git holds them: the commit, then its ancestors."""
    cluster = inventory["cluster"]
    folders = {"DAGs": None if cluster["image"] else cluster["dags_dir"], "inventory": inventory["folder"]}
    found = {source: _history(folder) for source, folder in folders.items() if folder and shutil.which("git")}
    return {source: history for source, history in found.items() if history}


def _history(folder: str) -> list[str]:
    command = ["git", "-C", folder, "rev-list", f"--max-count={ANCESTORS}", "HEAD", "--"]
    return [
        commit[:12] for commit in subprocess.run(command, capture_output=True, text=True, check=False).stdout.split()
    ]
