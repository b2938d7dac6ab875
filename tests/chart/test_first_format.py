"""What the first released chart stored opens under this one, first with its own image and then with today's."""

import subprocess

import pytest

from lab.machine import CHECKOUT
from tests.support import chart
from tests.support.waiting import eventually

pytestmark = pytest.mark.long
FORMAT_1 = "086d94f"


def test_a_release_of_the_first_format_upgrades_with_all_that_it_has(standard, tmp_path):
    (old := tmp_path / "old").mkdir()
    subprocess.run(
        ["tar", "-xC", old], input=subprocess.check_output(["git", "-C", CHECKOUT, "archive", FORMAT_1]), check=True
    )
    where = {"dags": old / "examples/dags", "repository": "first-format"}
    release = chart.Release("first", "team", tmp_path, chart.bake(tmp_path / "then", checkout=old, **where))
    try:
        release.with_values("install", "--wait", chart=old / "charts/airflow-hybrid").succeeds()
        with release.forwarded(where["dags"]) as airflow:
            airflow.put("variables", {"key": "greeting", "value": "kept"})
            earlier = airflow.run("hybrid_routing")
        keys = release.keys()

        for image in ({}, chart.bake(tmp_path / "now", **where)):
            release.values |= image
            release.with_values("upgrade", "--wait", "--wait-for-jobs").succeeds()
            eventually(lambda: not release.pods(leaving=True), "the old pods to leave")
            with release.forwarded(where["dags"]) as earlier.airflow:
                assert earlier.airflow.call("GET", "/version")["version"] == "3.3.2"
                assert earlier.airflow.call("GET", "/variables/greeting")["value"] == "kept"
                for run in (earlier, earlier.airflow.run("hybrid_routing")):
                    run.task("on_pod").logs("Running on")
        assert keys.items() <= release.keys().items()
        assert (
            "app.kubernetes.io/instance"
            not in release.core.read_namespaced_secret("first-keys", "team").metadata.labels
        )
    finally:
        release.remove()
