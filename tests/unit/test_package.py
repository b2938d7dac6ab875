"""The installed collection. tests/daily deploys with it."""

import filecmp

import pytest

from lab.machine import CHECKOUT
from tests.support import hosts
from tests.support.installed import Installed


@pytest.mark.parametrize("source", ["tarball", "git"])
def test_it_is_whole_and_plans_from_a_teams_repository(tmp_path, source):
    installed = Installed(tmp_path, source)
    needed = hosts.command("git", "ls-files", "charts", "images", "playbooks", "plugins", "roles").output.split()
    assert filecmp.cmpfiles(CHECKOUT, installed.collection, [*needed, "LICENSE"], shallow=False)[1:] == ([], [])
    assert not {".lab", ".venv", ".git", "tests"} & {path.name for path in installed.collection.iterdir()}
    (tmp_path / "kubeconfig").touch()
    outcome = installed.play("plan", "-e", f"airflow_kubeconfig={tmp_path}/kubeconfig").succeeds()
    assert "worker2.example.com" in outcome.output
    assert "WARNING" not in outcome.output
