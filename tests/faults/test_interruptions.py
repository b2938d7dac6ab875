"""site.yml is interrupted, or run twice at once."""

import subprocess
from contextlib import contextmanager

import pytest

from lab.machine import CHECKOUT
from tests.support import hosts


@contextmanager
def deploying(team, until):
    """A run that has just printed these words."""
    team.commit()
    command = ["ansible-playbook", "-i", team.folder / "inventory", "site.yml"]
    options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, cwd=CHECKOUT, env=hosts.users_environment(), **options) as run:
        assert any(until in line for line in run.stdout)
        yield run


def test_a_second_run_at_once_is_refused(team):
    with deploying(team, "Make the plan") as first:
        team.play("site.yml").fails("Another run is changing this cluster: that of ")
        rest = first.communicate()[0]
    assert first.returncode == 0, rest


@pytest.mark.long
def test_the_next_run_finishes_an_interrupted_release(team, work, markers):
    work.begin()
    version = team.change_runtime()
    for point in ("Gate the DAGs", "List new workers for standby", "Run the API server", "Hand the work to the new"):
        with deploying(team, point) as run:
            run.kill()
    team.deploy().succeeds()
    assert team.deploy().succeeds().changed == set()
    work.recovers()
    assert {marker["version"] for marker in markers.of(work.runs[-1])} == {version}
    work.all_ran_once()
    team.status().succeeds()
