"""Fixtures for every scenario on the lab."""

import pytest

from lab import engine
from tests.support import hosts
from tests.support.airflow import Airflow
from tests.support.markers import Markers
from tests.support.pods import Cluster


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
def markers(tmp_path_factory):
    server = Markers(tmp_path_factory.mktemp("markers") / "starts.jsonl")
    yield server
    server.close()
