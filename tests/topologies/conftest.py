"""The modules from test_2 on change one cluster step by step, in order."""

import shutil
import textwrap

import pytest

from lab.machine import CHECKOUT
from tests.support import data, hosts
from tests.support.fixtures import *  # noqa: F403
from tests.support.site import site  # noqa: F401
from tests.support.team import Team


@pytest.fixture(scope="session")
def team(lab_engine, tmp_path_factory):
    """With the DAGs and the variables that tests/shared needs."""
    it = Team.found(tmp_path_factory.mktemp("team"))
    (it.dags / "hybrid_routing.py").unlink()
    shutil.copytree(CHECKOUT / "tests/dags", it.dags, dirs_exist_ok=True, ignore=shutil.ignore_patterns("__*"))
    variables = (CHECKOUT / "molecule/default/inventory/group_vars/all.yml").read_text().removeprefix("---\n")
    (it.folder / "inventory/shared.yml").write_text("all:\n  vars:\n" + textwrap.indent(variables, "    "))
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
