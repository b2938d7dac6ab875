"""The collection as a team installs it, away from the checkout."""

import shutil

from lab.machine import CHECKOUT
from tests.support import hosts


class Installed:
    def __init__(self, folder, source):
        """The repository is a copy of examples/team. The lab has no way to Galaxy, so the dependency is the venv's."""
        self.repository = shutil.copytree(CHECKOUT / "examples/team", folder / "team")
        self.collection = folder / "collections/ansible_collections/airflow_hybrid/cluster"
        self._env = {"ANSIBLE_COLLECTIONS_PATH": str(folder / "collections"), "PYTHONPATH": ""}
        if source == "tarball":
            hosts.command("ansible-galaxy", "collection", "build", f"--output-path={folder}").succeeds()
            (place,) = folder.glob("*.tar.gz")
        else:
            place = f"git+file://{_committed(folder / 'source')}"
        self._run("ansible-galaxy", "collection", "install", "--offline", place).succeeds()

    def _run(self, *words):
        return hosts.command(*words, cwd=self.repository, env=self._env)

    def play(self, name, *arguments):
        return self._run("ansible-playbook", f"airflow_hybrid.cluster.{name}", *arguments)


def _committed(folder):
    """A repository with the working tree's files, so that edits are tested before they are committed."""
    hosts.command("git", "init", folder).succeeds()
    git = "git", f"--git-dir={folder}/.git", f"--work-tree={CHECKOUT}", "-c", "user.name=t", "-c", "user.email=t@t"
    hosts.command(*git, "add", "--all").succeeds()
    hosts.command(*git, "commit", "--message=all").succeeds()
    return folder
