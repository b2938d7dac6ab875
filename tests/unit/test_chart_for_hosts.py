"""The chart, rendered by Helm with the values that the plan gives it."""

import base64
import json

import kubernetes_validate
import pytest

from ansible_collections.airflow_hybrid.cluster.images.runtime.src.airflow_hybrid.contract.pod_template import (
    pod_template,
)
from tests.support.planning import Paper, parse
from tests.support.rendering import render

AWKWARD = "a: \"b\" '{{ .Values }}' $c \\ größer 🚀"


@pytest.fixture(scope="module")
def steps():
    asked = parse(
        airflow_kubeconfig="k",
        airflow_kubernetes_namespace="123",
        airflow_kubernetes_workers={"gpu": {"replicas": 2}},
        airflow_env={"TEXT": f"{AWKWARD}\nmore"},
        airflow_broker_password=AWKWARD,
    )
    return Paper().deploy(asked)


@pytest.fixture(scope="module")
def objects(steps):
    return render(steps["chart"], namespace="system").succeeds().objects


def test_every_object_and_the_task_pod_fit_the_kubernetes_schemas(objects, steps):
    pod = pod_template(json.loads(steps["control"]["scheduler"]["files"]["settings.json"]))
    assert {"Namespace", "ResourceQuota", "LimitRange", "NetworkPolicy", "Deployment"} <= {
        found["kind"] for found in objects
    }
    for found in [*objects, pod | {"metadata": {"name": "task"}}]:
        kubernetes_validate.validate(found, "1.34", strict=True)


def test_the_task_pod_finds_its_account_and_its_settings_intact(objects, steps):
    spec = pod_template(json.loads(steps["control"]["scheduler"]["files"]["settings.json"]))["spec"]
    there = {(o["kind"], o["metadata"]["name"]): o for o in objects if o["metadata"].get("namespace") == "123"}
    assert there["ServiceAccount", spec["serviceAccountName"]]["automountServiceAccountToken"] is False
    files = there["Secret", spec["volumes"][0]["projected"]["sources"][0]["secret"]["name"]]["data"]
    assert json.loads(base64.b64decode(files["settings.json"]))["env"] == {"TEXT": f"{AWKWARD}\nmore"}


def test_only_the_release_namespace_has_the_brokers_password(objects):
    (secret,) = (found for found in objects if "broker" in found.get("data", {}))
    assert secret["metadata"]["namespace"] == "system"
    assert base64.b64decode(secret["data"]["broker"]).decode() == AWKWARD


def test_one_namespace_for_both_is_refused(steps):
    render(steps["chart"], namespace="123").fails("must not be the release's namespace")
