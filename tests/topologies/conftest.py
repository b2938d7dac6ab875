"""The modules from test_2 on change one cluster step by step, in order."""

import pytest

from tests.support import data, hosts, standard
from tests.support.fixtures import *  # noqa: F403
from tests.support.site import site  # noqa: F401


@pytest.fixture(scope="session")
def team(lab_engine, tmp_path_factory):
    """With the DAGs and the variables that tests/shared needs."""
    it = standard.founded(tmp_path_factory.mktemp("team"))
    it.set(airflow_worker_concurrency=1)
    return it


@pytest.fixture(scope="module")
def airflow(topology, tmp_path_factory):
    """Each module has a fixture `topology` that deploys it."""
    return data.log_in(tmp_path_factory.mktemp("login"))


@pytest.fixture(scope="module")
def secrets(topology):
    return hosts.kept("secrets")


@pytest.fixture(scope="module")
def ca_file(secrets, tmp_path_factory):
    (file := tmp_path_factory.mktemp("ca") / "ca.crt").write_text(secrets["ca"]["certificate"])
    return str(file)
