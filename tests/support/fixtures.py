"""Fixtures for every scenario on the lab's hosts."""

import pytest

from lab import engine
from tests.support import hosts
from tests.support.airflow import Airflow
from tests.support.pods import Cluster
from tests.support.team import Team
from tests.support.waiting import eventually
from tests.support.work import Work


@pytest.fixture(scope="session", autouse=True)
def lab_engine():
    engine.connect()


@pytest.fixture(scope="session")
def secrets():
    return hosts.kept("secrets")


@pytest.fixture(scope="session")
def ca_file(secrets, tmp_path_factory):
    file = tmp_path_factory.mktemp("ca") / "ca.crt"
    file.write_text(secrets["ca"]["certificate"])
    return str(file)


@pytest.fixture(scope="session")
def airflow(secrets, ca_file):
    return Airflow(hosts.kept("record")["url"], secrets["passwords"]["admin"], ca_file)


@pytest.fixture(scope="session")
def cluster():
    return Cluster()


@pytest.fixture(scope="session")
def repository(lab_engine, tmp_path_factory):
    team = Team.found(tmp_path_factory.mktemp("team"))
    team.mark_start()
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


@pytest.fixture
def work(team, airflow, markers, cluster, request):
    it = Work(airflow, markers, cluster, request.node.name)
    yield it
    it.let_go()
