"""Three core hosts. Each test leaves all three well."""

import pytest

from lab import hosts as lab_hosts
from lab.machine import LOCAL
from tests.support import hosts, trio
from tests.support.airflow import Airflow
from tests.support.fixtures import *  # noqa: F403


@pytest.fixture(scope="session")
def repository(lab_engine, tmp_path_factory):
    lab_hosts.start(trio.CORES)
    team = trio.founded(tmp_path_factory.mktemp("team"))
    team.play("site.yml").succeeds()
    return team


@pytest.fixture
def team(repository):
    trio.await_whole()
    return repository


@pytest.fixture
def secrets(repository):
    return hosts.kept("secrets", next(iter(trio.CORES)))


@pytest.fixture
def ca_file(secrets, tmp_path):
    (file := tmp_path / "ca.crt").write_text(secrets["ca"]["certificate"])
    return str(file)


@pytest.fixture
def airflow(team, secrets, ca_file):
    return Airflow(f"https://{next(iter(trio.CORES.values()))}", secrets["passwords"]["admin"], ca_file)


@pytest.fixture
def go_round(airflow):
    """Call it with a host that is to be lost, as a load balancer would."""

    def to_another(lost):
        airflow.url = "https://" + next(address for name, address in trio.CORES.items() if name != lost)

    return to_another


@pytest.fixture
def rows(team, secrets, ca_file, request):
    it = trio.Rows(secrets["passwords"]["database"], ca_file, list(trio.CORES.values()))
    yield it
    it.stop()
    with (LOCAL / "recovery.txt").open("a") as figures:
        figures.write(f"{request.node.name}: no writes for {it.longest_pause():.1f} s\n")
