"""One cluster with all that a team adds for its daily work. A test that changes it is undone by the next."""

import shutil

import pytest

from lab.machine import CHECKOUT
from tests.daily.inventory import LOCAL_SETTINGS, VARIABLES, git_dag
from tests.support import data, hosts
from tests.support.fixtures import *  # noqa: F403
from tests.support.team import Team
from tests.support.their_tools import GitServer
from tests.support.theirs import Theirs


@pytest.fixture(scope="session")
def theirs(lab_engine):
    host = Theirs()
    yield host
    host.remove()


@pytest.fixture(scope="session")
def git(theirs):
    server = GitServer(theirs)
    server.push("one", "dags/dag.py", git_dag("over_ssh", "first"))
    server.push("two", "dag.py", git_dag("over_https", "first"))
    return server


@pytest.fixture(scope="session")
def repository(git, tmp_path_factory):
    it = Team.found(tmp_path_factory.mktemp("team"))
    shutil.copytree(CHECKOUT / "tests/daily-dags", it.dags, dirs_exist_ok=True, ignore=shutil.ignore_patterns("__*"))
    (it.folder / "policies.py").write_text(LOCAL_SETTINGS)
    it.set(**VARIABLES)
    it.set(
        airflow_local_settings_file="../policies.py",
        airflow_connections=VARIABLES["airflow_connections"] | git.connections,
        airflow_git_dags={"one": git.over_ssh("one") | {"subdir": "dags"}, "two": git.over_https("two")},
    )
    hosts.put("worker1", "/srv/in put/file", "from the host\n")
    hosts.host("worker1").check_output("chmod 777 /srv/in*; rm -f /dev/lab-zero; mknod --mode=666 /dev/lab-zero c 1 5")
    it.worker(
        "worker1",
        airflow_worker_queues="default, near_data",
        airflow_worker_mounts=["/srv/in put:/mnt/in put:ro"],
        airflow_worker_devices=["/dev/lab-zero"],
    )
    it.mark_start()
    it.deploy_aloud()
    return it


@pytest.fixture(scope="session")
def admin(repository, tmp_path_factory):
    return data.log_in(tmp_path_factory.mktemp("login"))


@pytest.fixture
def airflow(admin, team):
    return admin
