"""A cluster that lends two namespaces, and a registry whose logins do not last."""

import base64
import json

import pytest
import yaml
from kubernetes import client

from lab.machine import LOCAL
from tests.support import data, hosts
from tests.support.pods import Cluster
from tests.support.team import Team
from tests.support.theirs import ADDRESS
from tests.topologies.afresh import bare_lab

TASKS, RELEASE = "lent-tasks", "lent"
REGISTRY = f"{ADDRESS}:5443"
IDENTITY = {"eks.amazonaws.com/role-arn": "arn:aws:iam::123456789012:role/tasks"}


@pytest.fixture
def team(cluster, tmp_path):
    """Deployed in namespaces of its own, with a node that has no login for the registry."""
    forget = f"rm -rf /etc/containerd/theirs.crt /etc/containerd/certs.d/{REGISTRY}"
    hosts.host("k8s1").check_output(forget)
    with bare_lab(cluster, TASKS, RELEASE):
        it = Team.found(tmp_path / "team")
        it.deploy().succeeds()
        yield it
    hosts.host("k8s1").check_output(forget)


def test_a_cluster_moves_to_lent_namespaces_and_then_to_their_registry(team, cluster, theirs, tmp_path):
    become_a_guest(team, cluster)
    deploy_as_a_guest(team)
    airflow = data.log_in(tmp_path)
    task_pods_run_in_the_lent_namespace_with_their_identity(airflow, team)
    move_to_a_registry_with_a_credential_helper(airflow, team, theirs)


def become_a_guest(team, cluster):
    """A kubeconfig with Kubernetes' role `admin` in two namespaces, and nothing else."""
    role = {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": "admin"}
    subject = {"kind": "ServiceAccount", "name": "guest", "namespace": RELEASE}
    for name in (TASKS, RELEASE):
        cluster.core.create_namespace({"metadata": {"name": name}})
        binding = {"metadata": {"name": "guest"}, "roleRef": role, "subjects": [subject]}
        client.RbacAuthorizationV1Api(cluster.api).create_namespaced_role_binding(name, binding)
    cluster.core.create_namespaced_service_account(RELEASE, {"metadata": {"name": "guest"}})
    token = cluster.core.create_namespaced_service_account_token("guest", RELEASE, {"spec": {"audiences": []}})
    config = yaml.safe_load((LOCAL / "kubeconfig").read_text())
    config["users"][0]["user"] = {"token": token.status.token}
    (team.folder / "kubeconfig").write_text(yaml.safe_dump(config))
    team.set(airflow_kubeconfig="../kubeconfig", airflow_kubernetes_namespace=TASKS)


def deploy_as_a_guest(team):
    team.deploy().fails("may not create namespaces")
    team.set(
        airflow_kubernetes_create_namespaces=False,
        airflow_kubernetes_release_namespace=RELEASE,
        airflow_kubernetes_account_annotations=IDENTITY,
    )
    rule = f"FORWARD --destination {hosts.CONTROL_ADDRESS} --protocol tcp --dport 8443 --jump REJECT"
    hosts.host("k8s1").check_output(f"iptables --insert {rule}")
    try:
        team.deploy().fails(f"A pod cannot reach https://{hosts.CONTROL_ADDRESS}:8443", "airflow_address")
    finally:
        hosts.host("k8s1").check_output(f"iptables --delete {rule}")
    team.deploy().succeeds()


def task_pods_run_in_the_lent_namespace_with_their_identity(airflow, team):
    with (lent := Cluster(TASKS)).recording() as pods:
        task = airflow.run("hybrid_routing").task("on_pod").logs("Running on")
    account = lent.core.read_namespaced_service_account(pods[task.hostname].spec.service_account_name, TASKS)
    assert IDENTITY.items() <= account.metadata.annotations.items()
    assert team.deploy().succeeds().changed == set()


def issue(theirs, password):
    """A new login ends the last. Hosts get it from a credential helper."""
    theirs.registry(password)
    helper = f"#!/bin/sh\necho '{json.dumps({'Username': 'token', 'Secret': password})}'\n"
    for name in ("control1", "worker1", "worker2"):
        hosts.put(name, "/usr/local/bin/docker-credential-lab", helper, mode=755)
        hosts.put(name, f"/etc/docker/certs.d/{REGISTRY}/ca.crt", theirs.ca)


def give_the_node_an_identity(theirs, password):
    login = base64.b64encode(f"token:{password}".encode()).decode()
    hosts.put("k8s1", "/etc/containerd/theirs.crt", theirs.ca)
    settings = f'ca = "/etc/containerd/theirs.crt"\nheader = {{authorization = "Basic {login}"}}\n'
    hosts.put("k8s1", f"/etc/containerd/certs.d/{REGISTRY}/hosts.toml", f'[host."https://{REGISTRY}"]\n{settings}')


def move_to_a_registry_with_a_credential_helper(airflow, team, theirs):
    issue(theirs, "first")
    team.set(airflow_image_repository=f"{REGISTRY}/team/airflow", airflow_registry_credential_helper="lab")
    team.deploy().fails("The node k8s1 cannot pull the image", "airflow_image_repository")

    issue(theirs, "second")
    give_the_node_an_identity(theirs, "second")
    team.change_runtime()
    team.deploy().succeeds()
    assert hosts.kept("record")["current"]["image"].startswith(REGISTRY)
    airflow.run("hybrid_routing")
