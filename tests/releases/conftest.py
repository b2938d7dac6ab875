import pytest

from lab import hosts as lab_hosts
from tests.support import hosts
from tests.support.fixtures import *  # noqa: F403
from tests.support.team import Team
from tests.support.waiting import eventually


@pytest.fixture(scope="session")
def repository(lab_engine, tmp_path_factory):
    lab_hosts.start(lab_hosts.from_inventory() | {"worker3": "172.29.77.23"})
    team = Team.found(tmp_path_factory.mktemp("team"))
    team.commit()
    team.git("tag", "start")
    return team


@pytest.fixture
def draft(repository):
    """The team's repository as it was at the start, for a test that begins with a deploy of its own."""
    repository.reset()
    return repository


@pytest.fixture
def team(draft):
    """The same, and deployed."""
    draft.converge()
    return draft


@pytest.fixture
def untouched():
    """Call it to take note of the cluster. The function that it returns asserts that nothing has changed since."""

    def state():
        return *map(hosts.kept, ("record", "roster", "secrets")), hosts.running("control1", "worker1", "worker2")

    def note():
        before = state()

        def check():
            assert state() == before

        return check

    return note


@pytest.fixture
def fill(airflow, markers):
    """Run more tasks than there are slots, and return the markers of those that run at once."""

    def run(slots):
        wide = airflow.trigger("wide", count=slots + 2)
        markers.wait(wide, 1 + slots)
        eventually(lambda: [task.state for task in wide.tasks("hold")].count("queued") == 2, "the rest to wait")
        at_once = [marker for marker in markers.of(wide) if marker["task"] == "hold"]
        assert len(at_once) == slots
        return wide, at_once

    return run
