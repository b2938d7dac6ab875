"""A key whose last line is commented out is null, and Helm then drops the chart's default with it."""

import functools

import pytest
import yaml

from lab.machine import CHECKOUT
from tests.support.rendering import render

IMAGE = yaml.safe_load((CHECKOUT / "tests/unit/chart-values.yaml").read_text())
DEFAULTS = yaml.safe_load((CHECKOUT / "charts/airflow-hybrid/values.yaml").read_text())


def emptied(values, depth):
    """Every key at that depth, but for those where null removes something."""
    if not depth:
        return None
    inner = {key: it for key, it in values.items() if depth == 1 or isinstance(it, dict)}
    return {key: emptied(it, depth - 1) for key, it in inner.items() if depth == 1 or key not in {"sets", "resources"}}


@functools.cache
def usual(helm):
    return render(IMAGE, helm=helm).succeeds().objects


@pytest.mark.parametrize("helm", ["helm", "helm3"])
@pytest.mark.parametrize("depth", [1, 2, 3, 4])
def test_an_emptied_value_means_its_default(depth, helm):
    assert render(emptied(DEFAULTS, depth) | IMAGE, helm=helm).succeeds().objects == usual(helm)


@pytest.mark.parametrize("helm", ["helm", "helm3"])
def test_so_does_an_emptied_part_that_values_yaml_does_not_list(helm):
    pod = dict.fromkeys(
        ("labels", "affinity", "tolerations", "initContainers", "containers", "env", "priorityClassName")
    )
    values = {
        "config": {"core": None, "operators": None},
        "controlConfig": {"secrets": None},
        "pod": pod,
        "scheduler": {"pod": pod, "resources": {"limits": None}},
        "tasks": {"pod": pod},
    }
    whole = dict.fromkeys(("queues", "resources", "pod", "autoscaling"))
    parts = {"pod": pod, "resources": {"requests": None}, "autoscaling": {}}
    for own in (whole, parts):
        found = render(IMAGE | values | {"workers": {"sets": {"etl": own}}}, helm=helm).succeeds()
        assert found.objects == render(IMAGE | {"workers": {"sets": {"etl": {}}}}, helm=helm).objects


def test_null_still_removes_a_set_and_a_limit():
    values = {"workers": {"sets": {"default": None, "etl": {}}}, "tasks": {"resources": {"limits": None}}}
    found = {(it["kind"], it["metadata"]["name"]): it for it in render(IMAGE | values).succeeds().objects}
    assert {name for kind, name in found if kind == "Deployment" and "worker" in name} == {"airflow-worker-etl"}
    (limits,) = (it["spec"]["limits"][0] for (kind, _), it in found.items() if kind == "LimitRange")
    assert limits["default"] == {}


@pytest.mark.parametrize("sets", [{"default": None}, {"default": None, "etl": None}])
def test_workers_with_no_set_are_refused(sets):
    render(IMAGE | {"workers": {"sets": sets}}).fails("workers.sets has no set", "workers.enabled")


def test_values_that_name_the_result_database_still_render():
    values = {"speedHooksOff": ["results"], "database": {"resultsName": "celery", "resultsUser": "celery"}}
    assert len(render(values | IMAGE).succeeds().objects) == len(usual("helm"))
