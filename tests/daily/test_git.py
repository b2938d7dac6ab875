import pytest

from tests.daily.inventory import git_dag
from tests.support import hosts
from tests.support.searching import found_in
from tests.support.theirs import ADDRESS, PASSWORD
from tests.support.waiting import eventually


def versions(run):
    return {run.succeeds().task(queue).result() for queue in ("default", "kubernetes")}


@pytest.mark.parametrize(("dag", "name", "path"), [("over_ssh", "one", "dags/dag.py"), ("over_https", "two", "dag.py")])
def test_a_push_runs_with_no_deploy_and_a_run_keeps_its_commit(airflow, git, dag, name, path):
    airflow.put("variables", {"key": "hold", "value": "yes"})
    earlier = airflow.trigger(dag)
    eventually(lambda: earlier.task("wait").state == "running", "the first task")
    commit = git.push(name, path, git_dag(dag, "second"))
    eventually(lambda: airflow.call("GET", f"/dags/{dag}")["bundle_version"] == commit, "the commit")
    later = airflow.trigger(dag)
    airflow.call("DELETE", "/variables/hold")
    assert (versions(earlier), versions(later)) == ({"first"}, {"second"})
    logs = str([task.events() for task in later.tasks()])
    assert not found_in(logs, {"password": PASSWORD, "key": git.key.splitlines()[2]})


def test_a_repository_that_cannot_be_fetched_stops_the_release(team, git):
    running = hosts.running("control1")
    other = f"{ADDRESS} {hosts.host('db1').file('/etc/ssh/ssh_host_ed25519_key.pub').content_string}"
    repositories = {
        "impostor": git.over_ssh("one") | {"known_hosts": other},
        "unverified": git.over_https("two") | {"ca": None},
        "empty": git.over_https("two") | {"subdir": "nowhere"},
    }
    team.deploy(airflow_git_dags=repositories).fails(
        "impostor cannot be fetched", "unverified cannot be fetched", "empty has no folder nowhere"
    )
    assert hosts.running("control1") == running
