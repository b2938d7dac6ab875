"""A team's own repository, with an inventory and DAGs, deployed to the lab."""

import json
import shutil
import subprocess
import uuid

import yaml

from lab.machine import CHECKOUT, LOCAL
from tests.support import hosts


class Team:
    def __init__(self, folder):
        self.folder = folder
        self.dags = folder / "dags"
        self._converged = []
        self.images = []
        """Each image that a deploy has released, oldest first."""

    @classmethod
    def found(cls, folder):
        team = cls(folder)
        shutil.copytree(CHECKOUT / "inventories/lab", folder / "inventory")
        shutil.copytree(CHECKOUT / "tests/dags/helpers", team.dags / "helpers", ignore=shutil.ignore_patterns("*.pyc"))
        shutil.copytree(
            CHECKOUT / "tests/team-dags", team.dags, dirs_exist_ok=True, ignore=shutil.ignore_patterns("__*")
        )
        for source in ("tests/dags/held.py", "examples/dags/hybrid_routing.py"):
            shutil.copy(CHECKOUT / source, team.dags)
        team.git("init", "--quiet")
        (folder / "plugins").mkdir()
        (folder / "plugins/stamp.txt").write_text("first")
        team.set(airflow_plugins_dir="../plugins")
        team.set(airflow_dags_dir="../dags", airflow_worker_concurrency=2, lab_dir=str(LOCAL))
        return team

    def git(self, *arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@localhost"]
        return subprocess.check_output(["git", "-C", self.folder, *identity, *arguments], text=True).strip()

    def commit(self):
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message=change")

    def mark_start(self):
        """What `reset` returns to."""
        self.commit()
        self.git("tag", "start")

    def _edit(self, name, change):
        file = self.folder / "inventory" / name
        change(content := yaml.safe_load(file.read_text()))
        file.write_text(yaml.safe_dump(content))

    def set(self, **variables):
        """None removes a variable."""
        self._edit("group_vars/all.yml", lambda content: _update(content, variables))

    def worker(self, name, **variables):
        def change(content):
            line = content["airflow_workers"]["hosts"].setdefault(name, {"ansible_host": address(name)})
            _update(line, variables)

        self._edit("hosts.yml", change)

    def delete_worker(self, name):
        self._edit("hosts.yml", lambda content: content["airflow_workers"]["hosts"].pop(name))

    def group(self, name, members):
        self._edit("hosts.yml", lambda content: content.update({name: {"hosts": members}}))

    def change_code(self, version=None):
        """Returns the version that tasks of the new code report."""
        version = version or uuid.uuid4().hex
        (self.dags / "helpers/version.py").write_text(f'VERSION = "{version}"\n')
        return version

    def change_runtime(self):
        """A change that needs a new image. Returns the version of the code, which is new too."""
        (self.folder / "plugins/stamp.txt").write_text(version := self.change_code())
        return version

    def version(self):
        return (self.dags / "helpers/version.py").read_text().split('"')[1]

    def reset(self):
        """Take back every edit but those of change_code and change_runtime."""
        self.git("add", "--all")
        self.git(
            "restore",
            "--source=start",
            "--staged",
            "--worktree",
            ".",
            ":!dags/helpers/version.py",
            ":!plugins/stamp.txt",
        )

    def _state(self):
        """That of the runtime, and that of the DAGs."""
        self.git("add", "--all")
        entries = dict(reversed(line.split("\t")) for line in self.git("ls-tree", self.git("write-tree")).splitlines())
        record = hosts.kept("record")
        current, dags = record["current"] or {}, entries.pop("dags", None)
        running = [current.get("image"), current.get("shared"), bool(record["proved"]), record["workers"]]
        return (entries, running, record["reached_by"], hosts.kept("roster")), (dags, current.get("dags"))

    def converge(self):
        state = self._converged and self._state()
        if not any(runtime == state[0] for runtime, _ in self._converged):
            self.deploy().succeeds()
        elif state not in self._converged:
            self.release_dags().succeeds()
            self._converged.append(self._state())

    def deploy_aloud(self):
        """For the tests that look for secrets in all that a run can print."""
        self.first_run = self.deploy("--diff", "-vv").succeeds()
        self._converged.append(self._state())

    def play(self, playbook, *arguments, **variables):
        extra = ["-e", json.dumps(variables)] if variables else []
        return hosts.ansible_playbook("-i", self.folder / "inventory", playbook, *arguments, *extra)

    def deploy(self, *arguments, **variables):
        self.commit()
        outcome = self.play("site.yml", *arguments, **variables)
        if hosts.is_deployed() and (image := hosts.kept("record")["current"]["image"]) not in self.images[-1:]:
            self.images = [*(older for older in self.images if older != image), image]
        if outcome.code == 0 and not arguments and not variables:
            self._converged.append(self._state())
        return outcome

    def release_dags(self, *arguments, **variables):
        self.commit()
        return self.play("playbooks/dags.yml", *arguments, **variables)

    def status(self):
        return self.play("playbooks/status.yml")


def address(worker):
    """Workers beyond the lab's own are clear of its other hosts."""
    number = int(worker.removeprefix("worker"))
    return f"172.29.77.{20 + number if number < 10 else 100 + number}"


def _update(content, variables):
    for name, value in variables.items():
        content[name] = value
        if value is None:
            del content[name]
