"""A cluster that has the team's own services from its first deploy. No test here changes it."""

import pytest

from tests.shared.logs import *  # noqa: F403
from tests.shared.routing import *  # noqa: F403
from tests.support import standard
from tests.support.theirs import Theirs
from tests.topologies import services
from tests.topologies.afresh import bare_lab, store_what_a_dag_reads


@pytest.fixture(scope="module")
def theirs(cluster):
    with bare_lab(cluster):
        it = Theirs()
        yield it
        it.remove()


@pytest.fixture(scope="module")
def repository(theirs, tmp_path_factory):
    services.start(theirs)
    it = standard.founded(tmp_path_factory.mktemp("team"))
    services.put_in_inventory(it, theirs)
    it.mark_start()
    it.deploy().succeeds()
    store_what_a_dag_reads(services.log_in(it))
    return it


@pytest.fixture(scope="module")
def airflow(repository):
    return services.log_in(repository)


def test_a_second_run_changes_nothing(team):
    assert team.deploy().succeeds().changed == set()
    team.status().succeeds()
