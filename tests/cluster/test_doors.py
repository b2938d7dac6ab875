"""Every service wants TLS and a login, and each login opens only its own door."""

import base64
import json
import socket
import ssl

import pytest
import requests
from kubernetes import client, config

from tests.support import hosts

CONTROL, DATABASE, BROKER = hosts.CONTROL_ADDRESS, "172.29.77.11", "172.29.77.12"
WEB = [f"{CONTROL}:443/api/v2/dags", f"{CONTROL}:8443/logs/", f"{CONTROL}:8443/roster.json", f"{CONTROL}:5000/v2/"]
WEB += [f"{CONTROL}:8443/execution/variables/greeting"]


@pytest.mark.parametrize("place", WEB)
def test_web_services_refuse_plaintext_and_strangers(place, ca_file):
    assert "plain HTTP request was sent to HTTPS port" in requests.get(f"http://{place}", timeout=30).text
    for login in (None, ("log-reader", "wrong"), ("registry-pull", "wrong")):
        assert requests.get(f"https://{place}", auth=login, verify=ca_file, timeout=30).status_code in {401, 403}


@pytest.mark.parametrize(
    ("name", "ports"), {"control1": {443, 5000, 8443}, "db1": {6432}, "broker1": {6379}, "worker1": set()}.items()
)
def test_nothing_else_listens_to_the_network(name, ports):
    sockets = [
        entry.removeprefix("tcp://").rpartition(":")
        for entry in hosts.host(name).socket.get_listening_sockets()
        if entry.startswith("tcp")
    ]
    assert {int(port) for address, _, port in sockets if not address.startswith(("127.", "::1"))} == {22, *ports}


def test_the_pull_login_cannot_push(secrets, ca_file):
    def status(method, path):
        login = ("registry-pull", secrets["passwords"]["registry-pull"])
        return requests.request(
            method, f"https://{CONTROL}:5000/v2/airflow/{path}", auth=login, verify=ca_file, timeout=30
        ).status_code

    assert status("GET", "tags/list") == 200
    assert {status("POST", "blobs/uploads/"), status("PUT", "manifests/x"), status("DELETE", "manifests/x")} == {403}


def psql(user, password, database, sslmode="require"):
    target = f"host={DATABASE} port=6432 user={user} dbname={database} sslmode={sslmode} connect_timeout=10"
    return hosts.host("db1").run("PGPASSWORD=%s timeout 10 psql -w %s -Atc 'select current_user'", password, target)


def test_the_database_refuses_plaintext_and_strangers(secrets):
    password = secrets["passwords"]["database"]
    assert psql("airflow", password, "airflow").stdout == "airflow\n"
    assert "SSL required" in psql("airflow", password, "airflow", "disable").stderr
    assert "no password supplied" in psql("airflow", "", "airflow").stderr
    assert "authentication failed" in psql("postgres", "postgres", "airflow").stderr


def test_there_is_no_result_database(secrets):
    assert "no such database" in psql("airflow", secrets["passwords"]["database"], "celery").stderr
    assert "authentication failed" in psql("celery", secrets["passwords"]["results"], "airflow").stderr


def test_the_broker_refuses_plaintext_and_strangers(ca_file):
    with socket.create_connection((BROKER, 6379), timeout=10) as plain, pytest.raises(ConnectionResetError):  # noqa: PT012
        plain.sendall(b"PING\r\n")
        plain.recv(100)
    context = ssl.create_default_context(cafile=ca_file)
    with context.wrap_socket(socket.create_connection((BROKER, 6379), timeout=10), server_hostname=BROKER) as tls:
        tls.sendall(b"PING\r\n")
        assert tls.recv(100).startswith(b"-NOAUTH")


def test_the_broker_persists_never_evicts_and_cannot_be_emptied(secrets):
    def redis(command):
        cli = "REDISCLI_AUTH=%s redis-cli --tls --insecure"
        return hosts.host("broker1").check_output(f"{cli} {command}", secrets["passwords"]["broker"])

    assert {"aof_enabled:1", "maxmemory_policy:noeviction"} <= set(redis("info").split())
    assert all("NOPERM" in redis(command) for command in ("flushall", "config set appendonly no"))


@pytest.fixture(scope="module")
def scheduler_kubeconfig():
    return json.loads(hosts.host("control1").file("/etc/airflow-hybrid/scheduler/files/kubeconfig").content)


def test_the_scheduler_may_manage_task_pods_and_nothing_else(scheduler_kubeconfig):
    reviews = client.AuthorizationV1Api(config.new_client_from_config_dict(scheduler_kubeconfig))

    def may(verb, resource, namespace):
        spec = {"resourceAttributes": {"verb": verb, "resource": resource, "namespace": namespace}}
        return reviews.create_self_subject_access_review({"spec": spec}).status.allowed

    assert may("create", "pods", "airflow-tasks")
    assert not any(may("create", "pods", namespace) for namespace in ("airflow-tasks-system", "default"))
    assert not any(may("get", "secrets", namespace) for namespace in ("airflow-tasks", "airflow-tasks-system"))
    assert not may("list", "nodes", "")


def test_the_schedulers_token_outlasts_the_clusters_cap(scheduler_kubeconfig, cluster):
    def claims(token):
        return json.loads(base64.urlsafe_b64decode(token.split(".")[1] + "=="))

    a_year = {"spec": {"audiences": [], "expirationSeconds": 365 * 86400}}
    asked = cluster.core.create_namespaced_service_account_token("airflow-scheduler", "airflow-tasks-system", a_year)
    assert claims(asked.status.token)["exp"] - claims(asked.status.token)["iat"] == 86400
    (user,) = scheduler_kubeconfig["users"]
    assert list(user["user"]) == ["token"]
    assert "exp" not in claims(user["user"]["token"])


def test_the_task_namespace_is_restricted_and_bounded(cluster):
    root = {"metadata": {"name": "root"}, "spec": {"containers": [{"name": "root", "image": "lab.invalid/none"}]}}
    with pytest.raises(client.ApiException, match="violates PodSecurity"):
        cluster.core.create_namespaced_pod(cluster.namespace, root, dry_run="All")
    (quota,) = cluster.core.list_namespaced_resource_quota(cluster.namespace).items
    assert quota.status.hard == {"pods": "33"}
    (policy,) = client.NetworkingV1Api(cluster.api).list_namespaced_network_policy(cluster.namespace).items
    assert (policy.spec.policy_types, policy.spec.ingress) == (["Ingress"], None)
