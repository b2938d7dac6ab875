import pytest

from tests.daily.inventory import git_dag
from tests.support import data, hosts
from tests.support.searching import found_in
from tests.support.theirs import ADDRESS, PASSWORD
from tests.support.waiting import eventually

TELLS = """
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, Variable

def tell(context):
    Variable.set(f"told {context['run_id']}", "yes")

with DAG("tells", schedule=None, is_paused_upon_creation=False, on_success_callback=tell):
    EmptyOperator(task_id="nothing")
"""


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


def test_a_push_cannot_take_a_released_dags_id(airflow, git):
    git.push("two", "clash.py", git_dag("hybrid_routing", "from Git"))
    try:
        eventually(lambda: "This DAG id is taken" in str(airflow.call("GET", "/importErrors")), "the clash to show")
        assert airflow.call("GET", "/dags/hybrid_routing")["bundle_name"] == "dags-folder"
        airflow.run("hybrid_routing").task("on_celery")
    finally:
        git.push("two", "clash.py", "")
    eventually(lambda: not airflow.call("GET", "/importErrors")["import_errors"], "the clash to go")


def test_a_bad_push_leaves_the_last_good_commit_running_also_after_a_restart(airflow, git):
    def errors():
        return str(airflow.call("GET", "/importErrors")["import_errors"])

    def live():
        return airflow.call("GET", "/dags/over_ssh")["bundle_version"]

    good = git.push("one", "dags/dag.py", git_dag("over_ssh", "good"))
    eventually(lambda: live() == good, "the commit")
    bad = git.push("one", "dags/dag.py", git_dag("over_ssh", "bad").replace('"default"', '"gpu"'))
    eventually(lambda: f"Not released: commit {bad[:12]}" in errors() and 'the queue "gpu"' in errors(), "the reason")
    git.push("one", "dags/dag.py", git_dag("over_ssh", "bad") + "import nowhere\n")
    hosts.host("control1").check_output("systemctl restart airflow@dag-processor")
    eventually(lambda: "No module named" in errors(), "the next reason")
    assert (live(), versions(airflow.trigger("over_ssh"))) == (good, {"good"})
    mended = git.push("one", "dags/dag.py", git_dag("over_ssh", "first"))
    eventually(lambda: live() == mended and errors() == "[]", "the mended commit")


def test_callbacks_run_while_git_is_away_and_pushes_go_live_afterwards(airflow, git, theirs):
    def is_live(commit):
        eventually(lambda: airflow.call("GET", "/dags/tells")["bundle_version"] == commit, "the commit")

    git.push("two", "tells.py", TELLS)
    eventually(lambda: "tells" in [dag["dag_id"] for dag in airflow.call("GET", "/dags")["dags"]], "the DAG")
    theirs.host.check_output("pkill -STOP nginx")
    try:
        run = airflow.run("tells")
        told = f"SELECT 1 FROM variable WHERE key = 'told {run.id}'"
        eventually(lambda: data.sql(told), "the callback", 40)
    finally:
        theirs.host.check_output("pkill -CONT nginx")
    is_live(git.push("two", "tells.py", f"{TELLS}\n# {run.id}\n"))
