"""Sidecars, init containers and several replicas, for each component."""

import kubernetes_validate
import pytest

from ansible_collections.airflow_hybrid.cluster.images.runtime.src.airflow_hybrid.contract import pod_security
from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.contract import Json
from tests.support.rendering import render
from tests.unit.test_chart import AWKWARD, IMAGE, Chart

RESTRICTED = {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}}
FIRST = {"name": "first", "image": "example.com/first", "args": [AWKWARD, "1.10"], "securityContext": RESTRICTED}
PROXY = {"name": "proxy", "image": "example.com/proxy", "args": [AWKWARD], "ports": [{"containerPort": 5432}]}
CONTROL = {
    "apiServer": "api-server",
    "scheduler": "scheduler",
    "dagProcessor": "dag-processor",
    "triggerer": "triggerer",
}


def pods(chart: Chart) -> dict[str, Json]:
    """Each pod's spec, by its first container's name."""
    specs = [it["spec"]["template"]["spec"] for it in chart.objects if "template" in it.get("spec", {})]
    specs += [it["spec"] for it in chart.objects if it["kind"] == "Pod"]
    return {spec["containers"][0]["name"]: spec for spec in specs}


def budgets(chart: Chart) -> dict[str, int]:
    found = (it["spec"] for it in chart.objects if it["kind"] == "PodDisruptionBudget")
    return {it["selector"]["matchLabels"]["app.kubernetes.io/component"]: it["maxUnavailable"] for it in found}


def test_every_pod_takes_init_containers_and_sidecars_that_let_a_job_end():
    pod = {"initContainers": [FIRST], "containers": [PROXY]}
    image = IMAGE["image"] | {"dags": "sha256:" + "b" * 64}
    chart = Chart({"image": image, "pod": pod, "services": {"pod": pod}})
    others = "worker", "keys", "setup", "promote", "prove", "postgresql", "redis", "logs"
    assert pods(chart).keys() == {*CONTROL.values(), *others}
    for spec in pods(chart).values():
        assert spec["initContainers"][:2] == [FIRST, PROXY | {"restartPolicy": "Always", "securityContext": RESTRICTED}]
        assert not pod_security.refusal(spec, "restricted")
    for found in chart.objects:
        kubernetes_validate.validate(found, "1.34", strict=True)


def test_a_components_own_sidecars_replace_the_shared_ones():
    own = {"name": "own", "securityContext": {"runAsUser": 0, "runAsNonRoot": False}}
    values = {
        "pod": {"containers": [PROXY]},
        "triggerer": {"pod": {"containers": [own]}},
        "workers": {"sets": {"default": {"pod": {"containers": []}}}},
    }
    found = pods(Chart(IMAGE | values))
    image = found["triggerer"]["containers"][0]["image"]
    assert found["triggerer"]["initContainers"] == [own | {"image": image, "restartPolicy": "Always"}]
    names = {name: [it["name"] for it in found[name].get("initContainers", [])] for name in found}
    assert (names["scheduler"], names["worker"], names["redis"]) == (["proxy"], ["dags"], [])


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"pod": {"containers": [{"name": "dags"}]}}, "worker-default would have two containers named dags."),
        ({"scheduler": {"pod": {"containers": [{"name": "scheduler"}]}}}, "two containers named scheduler."),
        ({"triggerer": {"pod": {"containers": [FIRST], "initContainers": [FIRST]}}}, "two containers named first."),
        ({"services": {"pod": {"containers": [{"name": "pgbouncer"}]}}}, "two containers named pgbouncer."),
        ({"tasks": {"pod": {"containers": [{"name": "base"}]}}}, "tasks.pod has a container named base"),
    ],
)
def test_a_containers_name_that_is_taken_is_refused(values, message):
    render(IMAGE | values).fails(message)


def test_a_single_dag_processor_waits_for_no_lease():
    chart = Chart(IMAGE)
    assert chart.get("Deployment", "dag-processor")["spec"]["replicas"] == 1
    assert "standby" not in chart.settings("dag-processor")
    assert budgets(chart) == {"api-server": 1, "scheduler": 1}


def test_several_replicas_spread_over_nodes_and_a_drain_leaves_some():
    values = {key: {"replicas": 2} for key in CONTROL} | {"triggerer": {"replicas": 4, "maxUnavailable": 2}}
    chart = Chart(IMAGE | values)
    assert budgets(chart) == dict.fromkeys(CONTROL.values(), 1) | {"triggerer": 2}
    for key, name in CONTROL.items():
        deployment = chart.get("Deployment", name)
        kubernetes_validate.validate(deployment, "1.34", strict=True)
        (spread,) = pods(chart)[name]["topologySpreadConstraints"]
        assert (spread["topologyKey"], spread["whenUnsatisfiable"]) == ("kubernetes.io/hostname", "ScheduleAnyway")
        assert spread["labelSelector"] == deployment["spec"]["selector"]
        assert deployment["spec"]["replicas"] == values[key]["replicas"]
        assert chart.settings(name).get("standby") is (True if name == "dag-processor" else None)
    assert chart.get("Deployment", "dag-processor")["spec"]["strategy"] == {"type": "Recreate"}
    assert "topologySpreadConstraints" not in pods(chart)["worker"]


def test_a_spread_of_ones_own_is_kept():
    spread = [{"topologyKey": "topology.kubernetes.io/zone", "maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule"}]
    chart = Chart(IMAGE | {"pod": {"topologySpreadConstraints": spread}, "scheduler": {"replicas": 2}})
    assert pods(chart)["scheduler"]["topologySpreadConstraints"] == spread
