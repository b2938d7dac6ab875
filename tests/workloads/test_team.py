"""A team with every cloud's provider, dbt, and workers and pods that differ: on hosts, and from the chart."""

import base64
import re
import shutil
import socketserver
import threading
from pathlib import Path

import pytest
from kubernetes import client
from packaging.version import Version

from lab import hosts as lab_hosts
from lab.network import GATEWAY
from tests.support import chart, data, hosts
from tests.support.team import Team
from tests.support.waiting import eventually

HERE = Path(__file__).parent
PROVIDERS = ("google", "amazon", "microsoft-azure", "snowflake", "databricks", "slack", "mysql", "docker", "ssh")
# dbt 1.12 downloads from GitHub as it builds.
REQUIREMENTS = [*(f"apache-airflow-providers-{name}" for name in PROVIDERS), "pandas", "dbt-core~=1.11.0"]
REQUIREMENTS += ["dbt-postgres", "astronomer-cosmos"]
ENV = {"DO_NOT_TRACK": "1", "AWS_EC2_METADATA_DISABLED": "true"}
CONFIG = {"core": {"dagbag_import_timeout": 120}, "dag_processor": {"dag_file_processor_timeout": 150}}
IMAGE = {"airflow_requirements": REQUIREMENTS, "airflow_extra_images": {"ml": {"requirements": ["cowsay"]}}}
SHARED = [{"name": "shared", "mountPath": "/shared"}]
POD = {
    "serviceAccountName": "analyst",
    "runtimeClassName": "plain",
    "volumes": [{"name": "shared", "emptyDir": {}}],
    "volumeMounts": SHARED,
    "initContainers": [{"name": "init", "command": ["touch", "/shared/init"], "volumeMounts": SHARED}],
    "containers": [
        {
            "name": "sidecar",
            "command": ["catatonit", "--", "sh", "-c", "touch /shared/sidecar; exec sleep infinity"],
            "startupProbe": {"exec": {"command": ["test", "-e", "/shared/sidecar"]}, "periodSeconds": 1},
            "volumeMounts": SHARED,
        }
    ],
}
MAIL_PORT = 3145


def create(method, *arguments):
    try:
        method(*arguments)
    except client.ApiException as error:
        if error.reason != "Conflict":
            raise


def give_account(cluster):
    create(client.NodeV1Api(cluster.api).create_runtime_class, {"metadata": {"name": "plain"}, "handler": "runc"})
    create(cluster.core.create_namespaced_service_account, cluster.namespace, {"metadata": {"name": "analyst"}})


def warehouse(secrets):
    place = {"host": "172.29.77.11", "port": 6432, "schema": "airflow", "extra": {"sslmode": "require"}}
    return {"conn_type": "postgres", "login": "airflow", "password": secrets["passwords"]["database"], **place}


@pytest.fixture(scope="module")
def team(lab_engine, secrets, ca_file, cluster, tmp_path_factory):
    it = Team.found(tmp_path_factory.mktemp("team"))
    for folder in ("dags", "host-dags"):
        shutil.copytree(HERE / folder, it.dags, dirs_exist_ok=True, ignore=shutil.ignore_patterns("__*"))
    give_account(cluster)
    for name in ("worker2", "control1"):
        hosts.host(name).check_output("rm -rf /srv/everywhere /srv/on_worker; mkdir /srv/everywhere /srv/on_worker")
    server = {"conn_type": "ssh", "host": "172.29.77.12", "login": "root"}
    server["extra"] = {
        "private_key": lab_hosts.KEY.read_text(),
        "host_key": hosts.host("broker1").check_output("cut -d' ' -f1,2 /etc/ssh/ssh_host_ed25519_key.pub"),
    }
    mail = {
        "conn_type": "smtp",
        "host": GATEWAY,
        "port": MAIL_PORT,
        "extra": {"disable_ssl": True, "disable_tls": True},
    }
    batch = {"queues": ["batch"], "concurrency": 1, "image": "ml", "env": {"KIND": "set"}}
    batch |= {"resources": {"limits": {"memory": "2Gi"}}, "pod": {"nodeSelector": {"kubernetes.io/hostname": "k8s1"}}}
    it.set(
        **IMAGE,
        airflow_requirements_lock="../requirements.lock",
        airflow_env=ENV,
        airflow_config=CONFIG | {"email": {"from_email": "airflow@example.com"}},
        airflow_connections={
            "warehouse": warehouse(secrets),
            "server": server,
            "smtp_default": mail,
            "fs_default": "fs://",
        },
        airflow_task_ca_file=ca_file,
        airflow_control_mounts=["/srv/everywhere:/mnt/everywhere:ro"],
        airflow_kubernetes_pod=POD,
        airflow_kubernetes_workers={"batch": batch},
    )
    it.worker(
        "worker2",
        airflow_worker_queues=["gpu"],
        airflow_worker_image="ml",
        airflow_worker_env={"KIND": "gpu"},
        airflow_worker_docker=True,
        airflow_worker_mounts=[f"/srv/{folder}:/mnt/{folder}:ro" for folder in ("everywhere", "on_worker")],
    )
    it.commit()
    it.git("tag", "start")
    it.first_run = it.deploy().succeeds()
    return it


@pytest.fixture(scope="module")
def release(team, secrets, tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    settings = IMAGE | {"airflow_env": ENV, "airflow_config": CONFIG, "airflow_system_packages": []}
    settings["airflow_requirements_lock"] = str(team.folder / "requirements.lock")
    values = chart.bake(folder, dags=HERE / "dags", **settings) | {
        "env": ENV,
        "config": CONFIG,
        "taskCa": secrets["ca"]["certificate"],
        "connections": {"warehouse": warehouse(secrets)},
        "tasks": {"pod": POD},
        "workers": {
            "defaults": {"concurrency": 1, "resources": {"limits": {"memory": "2Gi"}}},
            "sets": {"gpu": {"extraImage": "ml", "pod": {"env": [{"name": "KIND", "value": "gpu"}]}}},
        },
    }
    it = chart.Release("airflow", "team", folder, values)
    try:
        it.with_values("install", "--wait", "--timeout=10m").succeeds()
        give_account(it.cluster)
        yield it
    finally:
        it.remove()


@pytest.fixture(scope="module", params=["hosts", "chart"])
def either(request, team, airflow, cluster):
    """Airflow, and its task namespace."""
    if request.param == "hosts":
        yield airflow, cluster
    else:
        release = request.getfixturevalue("release")
        with release.forwarded(HERE / "dags") as its_airflow:
            yield its_airflow, release.cluster


def test_plain_names_give_current_providers_whose_hooks_import(either):
    on_worker, in_pod = (either[0].run("providers").task(name).result() for name in ("on_worker", "in_pod"))
    assert on_worker == in_pod
    assert in_pod["works"] is True
    assert Version(in_pod["apache-airflow-providers-google"]) >= Version("22.8")
    assert Version(in_pod["apache-airflow-providers-snowflake"]) >= Version("6.20")
    assert in_pod["dbt-core"].startswith("1.11.")


def test_cosmos_builds_the_dbt_models(either):
    data.sql("DROP SCHEMA IF EXISTS shop CASCADE")
    assert len(either[0].run("shop_models").tasks()) == 2
    assert data.sql("SELECT total FROM shop.revenue") == "42"


def test_a_task_with_a_queue_and_an_extra_image_runs_on_that_queues_worker(either):
    with either[1].recording() as pods:
        seen = {task.id: task.result() for task in either[0].run("workers_differ").tasks()}
    assert {name: (it["extra"], it["kind"]) for name, it in seen.items()} == {
        "plain": (False, None),
        "gpu": (True, "gpu"),
        "pod": (True, None),
    }
    assert re.fullmatch(r"worker2|airflow-worker-gpu-.*", seen["gpu"]["host"])
    assert list(pods) == [seen["pod"]["host"]]


def test_tasks_trust_the_companys_ca_beside_the_public_ones(either):
    run = either[0].run("company_ca", url=f"https://{hosts.CONTROL_ADDRESS}/api/v2/version")
    assert [task.result() for task in run.tasks()] == [{"codes": [200, 200], "public CAs too": True}] * 2


def test_a_pod_has_its_sidecars_init_containers_account_and_runtime(either):
    with either[1].recording() as pods:
        run = either[0].run("full_pods")
    assert run.task("defaults").result() == ["init", "sidecar"]
    assert run.task("own").result() == ["init", "own-init", "sidecar"]
    for task in run.tasks():
        spec = pods[task.hostname].spec
        assert (spec.service_account_name, spec.runtime_class_name) == ("analyst", "plain")
        either[1].wait_until_gone(task.hostname)


def test_a_second_run_changes_nothing_and_the_versions_are_kept(team):
    assert "apache-airflow-providers-google==" in (team.folder / "requirements.lock").read_text()
    assert team.deploy().succeeds().changed == set()
    team.status().succeeds()


def test_a_set_has_its_image_environment_resources_and_place(team, airflow, cluster):
    name, kind = airflow.run("in_a_set").task("look").result().split()
    spec = cluster.pods("airflow-tasks-system")[name].spec
    assert (kind, spec.node_selector) == ("set", {"kubernetes.io/hostname": "k8s1"})
    assert spec.containers[0].resources.limits == {"memory": "2Gi"}


def test_docker_operator_uses_the_docker_of_a_worker_that_allows_it(team, airflow):
    worker = hosts.host("worker2")
    image = worker.check_output("docker inspect --format '{{.Image}}' $(docker ps --quiet --latest)")
    worker.check_output("docker tag %s localhost/task:1", image)
    assert airflow.run("docker").task("container").result() == "from a container"


def test_a_deferrable_file_sensor_waits_where_it_can_see_the_folder(team, airflow):
    run = airflow.trigger("files")
    states = {"everywhere": "deferred", "on_worker": "running"}
    eventually(lambda: {task.id: task.state for task in run.tasks()} == states, "both sensors to wait")
    hosts.put("worker2", "/srv/on_worker/ready", "")
    hosts.put("control1", "/srv/everywhere/ready", "")
    run.succeeds()


def test_an_ssh_key_in_a_connection_logs_in(team, airflow):
    assert base64.b64decode(airflow.run("over_ssh").task("hostname").result()) == b"broker1\n"


def test_a_failed_task_sends_its_mail(team, airflow):
    heard = []

    class Server(socketserver.StreamRequestHandler):
        def handle(self):
            self.wfile.write(b"220 ready\r\n")
            for line in self.rfile:
                if line.upper() == b"DATA\r\n":
                    self.wfile.write(b"354 go on\r\n")
                    heard.append(b"".join(iter(self.rfile.readline, b".\r\n")))
                self.wfile.write(b"250 fine\r\n")

    class Listener(socketserver.ThreadingTCPServer):
        allow_reuse_address = daemon_threads = True

    with Listener((GATEWAY, MAIL_PORT), Server) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        airflow.trigger("mails").ends()
        eventually(lambda: heard, "the mail")
        server.shutdown()
    assert b"From: airflow@example.com" in heard[0]
    assert b"To: oncall@example.com" in heard[0]


REFUSED = """
from airflow.providers.docker.operators.docker import DockerOperator
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG
from kubernetes.client import models as k8s

share = k8s.V1Volume(name="share", nfs=k8s.V1NFSVolumeSource(server="172.29.77.11", path="/share"))
nfs = {"pod_override": k8s.V1Pod(spec=k8s.V1PodSpec(containers=[k8s.V1Container(name="base")], volumes=[share]))}
with DAG("refused", schedule=None):
    BashOperator(task_id="nfs", bash_command="true", queue="kubernetes", executor_config=nfs)
    BashOperator(task_id="user", bash_command="id", run_as_user="nobody")
    DockerOperator(task_id="docker", image="any")
"""


@pytest.fixture
def edited(team):
    yield team
    team.git("add", "--all")
    team.git("restore", "--source=start", "--staged", "--worktree", ".", ":!requirements.lock")


def test_the_gate_refuses_what_could_not_run_and_gives_the_alternative(edited, untouched):
    check = untouched()
    (edited.dags / "refused.py").write_text(REFUSED)
    edited.worker("worker2", airflow_worker_image=None)
    edited.deploy().fails(
        'has the nfs volume "share", which the Pod Security level restricted refuses',
        "set airflow_kubernetes_pod_security to baseline",
        'dags/refused.py:11: task "user" has run_as_user "nobody"',
        'task "docker" needs the Docker of the machine',
        'task "gpu" needs the extra image "ml", and not every worker of the queue "gpu" runs that',
    )
    check()


def test_nfs_is_refused_until_the_owner_lowers_the_level(edited, cluster):
    share = {"name": "share", "nfs": {"server": "172.29.77.11", "path": "/share"}}
    edited.set(airflow_kubernetes_pod=POD | {"volumes": [*POD["volumes"], share]})
    edited.play("playbooks/plan.yml").fails('has the nfs volume "share"', "to baseline")
    edited.set(airflow_kubernetes_pod_security="baseline")
    edited.deploy().succeeds()
    assert (
        cluster.core.read_namespace(cluster.namespace).metadata.labels["pod-security.kubernetes.io/enforce"]
        == "baseline"
    )
