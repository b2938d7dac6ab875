"""The chart on its own, as Helm renders it. tests/chart installs it."""

import base64
import copy
import json
from pathlib import Path
from urllib.parse import urlsplit

import kubernetes_validate
import pytest
import yaml

from ansible_collections.airflow_hybrid.cluster.images.runtime.src.airflow_hybrid.contract.pod_template import (
    pod_template,
)
from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.contract import settings
from tests.support import hosts
from tests.support.rendering import render

IMAGE = yaml.safe_load(Path(__file__).with_name("chart-values.yaml").read_text())
AWKWARD = "a: \"b\" '{{ .Values }}' $(HOME) \\ <&> größer 🚀\n  more\n"
PLACEMENT = {
    "labels": {"team": "1.10"},
    "annotations": {"note": AWKWARD},
    "nodeSelector": {"pool": "true"},
    "tolerations": [{"key": "heavy", "operator": "Exists"}],
    "volumes": [{"name": "scratch", "emptyDir": {}}],
    "volumeMounts": [{"name": "scratch", "mountPath": "/scratch"}],
    "envFrom": [{"secretRef": {"name": "tokens"}}],
}
FULL = IMAGE | {
    "url": "https://example.com/team/airflow/",
    "env": {"TEXT": AWKWARD, "EMPTY": ""},
    "config": {"core": {"max_map_length": 20000000, "dags_are_paused_at_creation": False}, "own": {"text": AWKWARD}},
    "controlEnv": {"CONTROL_ONLY": "x"},
    "controlConfig": {"core": {"max_map_length": 0}},
    "pod": PLACEMENT,
    "tasks": {"pod": PLACEMENT},
    "serviceAccounts": {"task": {"eks.amazonaws.com/role-arn": AWKWARD}},
    "ingress": {"enabled": True, "annotations": {"note": AWKWARD}},
    "route": {"parentRefs": [{"name": "public"}]},
    "workers": {
        "sets": {
            "gpu": {"concurrency": 2, "autoscaling": {"enabled": True}, "pod": {"nodeSelector": {"pool": "gpu"}}},
            "idle": {"replicas": 0, "resources": {"limits": {"memory": "5Gi"}}},
        }
    },
    "extraObjects": [{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "own"}, "data": {"text": AWKWARD}}],
}


class Chart:
    def __init__(self, values):
        rendered = render(values).succeeds()
        self.text, self.objects = rendered.output, rendered.objects

    def get(self, kind, name, namespace="team"):
        wanted = kind, f"airflow-{name}", namespace
        (found,) = (o for o in self.objects if (o["kind"], *map(o["metadata"].get, ("name", "namespace"))) == wanted)
        return found

    def settings(self, name, namespace="team"):
        return json.loads(base64.b64decode(self.get("Secret", name, namespace)["data"]["settings.json"]))

    def environment(self, *name):
        return settings.environment(self.settings(*name), lambda secret: secret)

    def templates(self):
        running = (found for found in self.objects if found["kind"] in {"Deployment", "StatefulSet"})
        return {found["metadata"]["name"].removeprefix("airflow-"): found["spec"]["template"] for found in running}


@pytest.fixture(scope="module")
def full():
    return Chart(FULL)


def test_every_object_and_the_task_pod_fit_the_kubernetes_schemas(full):
    pod = pod_template(full.settings("scheduler"))
    pod["metadata"]["name"] = "task"
    for found in [*full.objects, pod]:
        if not found["apiVersion"].startswith(("keda.sh", "gateway.")):
            kubernetes_validate.validate(found, "1.34", strict=True)
    assert (pod["spec"]["nodeSelector"], pod["spec"]["volumes"][-1]["name"]) == ({"pool": "true"}, "scratch")


def test_rendering_is_the_same_each_time_and_uses_no_hook_but_the_test(full):
    assert Chart(FULL).text == full.text
    assert {o["metadata"].get("annotations", {}).get("helm.sh/hook") for o in full.objects} == {None, "test"}


def test_helm_owns_no_key_and_keeps_every_volume(full):
    assert [o for o in full.objects if (o["kind"], o["metadata"]["name"]) == ("Secret", "airflow-keys")] == []
    lasting = [o for o in full.objects if o["kind"] in {"PersistentVolumeClaim", "Namespace"}]
    assert [o["metadata"]["annotations"]["helm.sh/resource-policy"] for o in lasting] == ["keep"] * 5


def test_helm_3_renders_the_same(full):
    if hosts.command("helm3", "version").code and "qemu" in Path(".venv/bin/helm3").read_text():
        # Helm 3 crashes under QEMU 10, so on aarch64 with Debian 13 only that can be shown.
        assert "version 10." in hosts.command("qemu-x86_64", "--version").output
    else:
        assert render(FULL, helm="helm3").succeeds().objects == full.objects


def test_users_text_arrives_intact(full):
    for place in (["worker-default"], ["scheduler"], ["settings", "team-airflow-tasks"]):
        found = full.environment(*place)
        assert (found["TEXT"], found["EMPTY"], found["AIRFLOW__OWN__TEXT"]) == (AWKWARD, "", AWKWARD)
        assert found["AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION"] == "False"
        assert found["AIRFLOW__CORE__MAX_MAP_LENGTH"] == ("0" if place == ["scheduler"] else "20000000")
        assert ("CONTROL_ONLY" in found) == (place == ["scheduler"])
    assert full.templates()["scheduler"]["metadata"]["annotations"]["note"] == AWKWARD
    assert full.get("Ingress", "api-server")["metadata"]["annotations"]["note"] == AWKWARD
    assert FULL["extraObjects"][0] in full.objects
    account = full.get("ServiceAccount", "task", "team-airflow-tasks")
    assert account["metadata"]["annotations"] == FULL["serviceAccounts"]["task"]


def test_the_ingress_the_route_and_the_probes_follow_the_sub_path(full):
    (rule,) = full.get("Ingress", "api-server")["spec"]["rules"]
    assert (rule["host"], rule["http"]["paths"][0]["path"]) == ("example.com", "/team/airflow")
    assert full.get("HTTPRoute", "api-server")["spec"]["rules"][0]["matches"][0]["path"]["value"] == "/team/airflow"
    probe = full.templates()["api-server"]["spec"]["containers"][0]["readinessProbe"]
    assert probe["httpGet"]["path"] == "/team/airflow/api/v2/version"


def test_each_set_has_its_own_size_and_place(full):
    gpu, idle = (full.get("Deployment", f"worker-{name}")["spec"] for name in ("gpu", "idle"))
    assert ("replicas" in gpu, idle["replicas"]) == (False, 0)
    assert full.get("ScaledObject", "worker-gpu")["spec"]["minReplicaCount"] == 0
    assert full.settings("worker-gpu")["worker"]["queues"] == ["gpu"]
    assert [it["template"]["spec"]["nodeSelector"]["pool"] for it in (gpu, idle)] == ["gpu", "true"]
    assert gpu["template"]["metadata"]["annotations"]["cluster-autoscaler.kubernetes.io/safe-to-evict"] == "false"
    limits = [it["template"]["spec"]["containers"][0]["resources"]["limits"] for it in (gpu, idle)]
    assert limits == [{"memory": "1280Mi"}, {"memory": "5Gi"}]


AIRFLOW = {"api-server", "scheduler", "dag-processor", "triggerer", "worker-default", "worker-gpu", "worker-idle"}


@pytest.mark.parametrize(
    ("path", "value", "rolled"),
    [
        ("image.digest", "sha256:" + "b" * 64, AIRFLOW),
        ("env.TEXT", "other", AIRFLOW),
        ("controlEnv.CONTROL_ONLY", "y", {"api-server", "scheduler", "dag-processor", "triggerer"}),
        ("workers.sets.gpu.concurrency", 3, {"worker-gpu"}),
        ("workers.sets.idle.replicas", 5, set()),
        ("tasks.pod", {}, {"scheduler"}),
        ("database", {"parameters": {"shared_buffers": "1GB"}}, {"database"}),
    ],
)
def test_a_change_rolls_only_the_pods_that_it_affects(full, path, value, rolled):
    place = values = json.loads(json.dumps(FULL))
    *parents, last = path.split(".")
    for name in parents:
        place = place[name]
    place[last] = copy.deepcopy(value)
    after = Chart(values).templates()
    assert {name for name, template in full.templates().items() if after[name] != template} == rolled


@pytest.mark.parametrize(
    ("values", "executors"),
    [
        ({"workers": {"enabled": False}}, ["LocalExecutor", "KubernetesExecutor"]),
        ({"workers": {"enabled": False}, "tasks": {"enabled": False}}, ["LocalExecutor"]),
        ({"tasks": {"enabled": False}}, ["CeleryExecutor"]),
    ],
)
def test_the_executors_follow_the_values(values, executors):
    chart = Chart(IMAGE | values)
    assert chart.settings("scheduler")["executors"] == executors
    assert ("broker" in chart.templates()) == ("CeleryExecutor" in executors)
    assert any(found["kind"] == "Namespace" for found in chart.objects) == ("KubernetesExecutor" in executors)


def test_tls_to_an_external_service_is_verified_unless_turned_off():
    given = {name: {"name": "theirs", "key": name} for name in ("database", "results", "broker")}
    values = {"database": {"host": "db"}, "broker": {"host": "redis", "tls": False}, "secrets": given}
    found = Chart(IMAGE | values).environment("scheduler")
    assert "sslmode=verify-full&sslrootcert=%2Fetc%2Fssl" in found["AIRFLOW__DATABASE__SQL_ALCHEMY_CONN"]
    assert urlsplit(found["AIRFLOW__CELERY__BROKER_URL"])[:2] == ("redis", ":broker@redis:6379")


def test_the_schema_names_unknown_keys_and_text_that_yaml_has_changed():
    values = {"worker": {}, "scheduler": {"replica": 2}, "workers": {"sets": {"a": {"queue": []}}}, "env": {"V": 1.1}}
    render(IMAGE | values).fails("'worker'", "'replica'", "'queue'", "/env/V")


def test_impossible_values_are_refused_in_plain_words():
    values = {
        "image": {"repository": "example.com/airflow:latest", "tag": "latest"},
        "ingress": {"enabled": True},
        "broker": {"engine": "rabbitmq"},
        "database": {"host": "db", "resultsUser": "airflow"},
        "workers": {"sets": {"a": {"queues": ["kubernetes"], "autoscaling": {"min": 11}}}},
        "config": {"core": {"executor": "LocalExecutor", "fernet_key_cmd": "x", "dag_concurrency": 1}},
        "env": {"AIRFLOW__CORE__PARALLELISM": "1"},
    }
    render(values).fails(
        "image.repository must be like",
        "A tag such as latest is refused",
        "An Ingress or a route needs url",
        "The bundled broker is Redis",
        "Set secrets.database",
        "workers.sets.a must not serve the queue kubernetes",
        "autoscaling.min above autoscaling.max",
        "config.core.executor follows from",
        "config.core.fernet_key_cmd follows from",
        "config.core.dag_concurrency is an option of Airflow 2. It is now [core] max_active_tasks_per_dag.",
        "AIRFLOW__CORE__PARALLELISM is an Airflow option",
    )
