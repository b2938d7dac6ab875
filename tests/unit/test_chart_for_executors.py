"""What the chart gives the executors: the reasons why a pod waits, and a worker for a callback."""

from pathlib import Path

import pytest
import yaml

from tests.support.rendering import render

IMAGE = yaml.safe_load(Path(__file__).with_name("chart-values.yaml").read_text())


def rendered(kind, values):
    return {it["metadata"]["name"]: it for it in render(IMAGE | values).succeeds().objects if it["kind"] == kind}


def test_the_scheduler_may_list_events():
    rules = rendered("Role", {})["airflow-scheduler"]["rules"]
    assert {"apiGroups": [""], "resources": ["events"], "verbs": ["list"]} in rules


@pytest.mark.parametrize(("config", "woken"), [({}, "default"), ({"operators": {"default_queue": "etl"}}, "etl")])
def test_a_callback_wakes_only_the_workers_of_the_default_queue(config, woken):
    sets = {name: {"autoscaling": {"enabled": True}} for name in ("default", "etl")}
    scalers = rendered("ScaledObject", {"config": config, "workers": {"sets": sets}})
    queries = {name: it["spec"]["triggers"][0]["metadata"]["query"] for name, it in scalers.items()}
    assert [name for name, query in queries.items() if "FROM callback" in query] == [f"airflow-worker-{woken}"]
