"""Objects, sign-on, Git, the pod operator and metrics from the chart's values. tests/daily has the details."""

import pytest
import requests

from lab.machine import CHECKOUT
from tests.daily.inventory import OBJECTS, SECRET
from tests.support import hosts
from tests.support.airflow import Airflow
from tests.support.pods import Cluster
from tests.support.their_tools import Directory, GitServer
from tests.support.theirs import PASSWORD
from tests.support.waiting import eventually

pytestmark = pytest.mark.long


def test_the_values_give_what_the_inventory_gives(theirs, another):
    directory, git = Directory(theirs), GitServer(theirs)
    for name in ("reads.py", "pod_operator.py"):
        git.push("one", name, (CHECKOUT / "tests/daily-dags" / name).read_text())
    release = another("daily", **OBJECTS, metrics={"enabled": True}, podOperator={"namespace": "team-operator"})
    given = release.give_secret(
        "daily", password=SECRET, bind=PASSWORD, key=git.connections["git_key"]["extra"]["private_key"], ca=theirs.ca
    )
    secret = {name: {"fromSecret": place} for name, place in given.items()}
    mount = {"name": "ldap", "mountPath": "/ldap"}
    volume = {"name": "ldap", "secret": {"secretName": "daily", "items": [{"key": "ca", "path": "ca"}]}}
    release.values |= {
        "connections": {
            "as_code": {"conn_type": "generic", "password": secret["password"]},
            "git_key": {"conn_type": "git", "extra": {"private_key": secret["key"]}},
        },
        "gitDags": {"one": git.over_ssh("one")},
        "apiServer": {"pod": {"volumes": [volume], "volumeMounts": [mount]}},
    }
    release.with_values("install", "--wait").succeeds()

    with release.forwarded() as airflow:
        eventually(
            lambda: {"reads", "pod_operator"} <= {it["dag_id"] for it in airflow.call("GET", "/dags")["dags"]}, "Git"
        )
        wanted = {"variable": OBJECTS["variables"]["as_code"], "password": SECRET}
        assert [task.result() for task in airflow.run("reads", name="as_code").tasks()] == [wanted] * 2
        assert Airflow(airflow.url, SECRET, airflow.ca_file, "runner").answers()
        with Cluster("team-operator").recording() as pods:
            airflow.run("pod_operator", image="{repository}@{digest}".format_map(release.values["image"]))
        assert len(pods) == 2

        login = {"Authorization": f"Bearer {release.keys()['metrics']}"}
        figures = requests.get(f"{airflow.url}/metrics", headers=login, verify=airflow.ca_file, timeout=30).text
        assert 'airflow_hybrid_worker_up{worker="default"} 1.0' in figures
        assert "airflow_scheduler_heartbeat_total" in figures

        before = release.pods().keys()
        release.values["pools"] = {}
        release.with_values("upgrade", "--wait", "--wait-for-jobs").succeeds()
        assert "sales" not in {pool["name"] for pool in airflow.call("GET", "/pools")["pools"]}
        assert release.pods().keys() == before

    logins = {"AUTH_LDAP_BIND_PASSWORD": secret["bind"], "AUTH_LDAP_TLS_CACERTFILE": "/ldap/ca"}
    release.values["webserverConfig"] = directory.settings | logins
    release.with_values("upgrade", "--wait").succeeds()
    eventually(lambda: not release.pods(leaving=True), "the old API server to stop")
    with hosts.on_loopback(hosts.NODE_ADDRESS, release.address("api-server")) as address:
        assert Airflow(f"https://{address}", "engineer-password", release.ca_file(), "engineer").answers()
