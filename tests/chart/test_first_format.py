"""What the first released chart stored opens under this one, and its running tasks end well."""

import pytest

from tests.support import chart
from tests.support.waiting import eventually

pytestmark = pytest.mark.long


def test_a_release_of_the_first_format_upgrades_with_all_that_it_has(standard, markers, tmp_path):
    old = chart.first_release(tmp_path / "old")
    where = {"dags": old / "tests/dags", "repository": "first-format"}
    release = chart.Release("first", "team", tmp_path, chart.bake(tmp_path / "then", checkout=old, **where))
    try:
        release.with_values("install", "--wait", chart=old / "charts/airflow-hybrid").succeeds()
        with release.forwarded(where["dags"]) as airflow:
            airflow.put("variables", {"key": "greeting", "value": "kept"})
            earlier = airflow.run("hybrid_routing")
            markers.wait(running := airflow.trigger("held"), 2)
        keys = release.keys()

        release.values |= chart.bake(tmp_path / "now", **where)
        release.with_values("upgrade", "--wait", "--wait-for-jobs").succeeds()
        eventually(lambda: not release.pods("api-server", leaving=True), "the old API server to leave")
        with release.forwarded(where["dags"]) as airflow:
            earlier.airflow = running.airflow = airflow
            markers.each_ran_once(running)
            assert airflow.call("GET", "/version")["version"] == "3.3.2"
            assert airflow.call("GET", "/variables/greeting")["value"] == "kept"
            for run in (earlier, airflow.run("hybrid_routing")):
                run.task("on_pod").logs("Running on")
        assert keys.items() <= release.keys().items()
        assert (
            "app.kubernetes.io/instance"
            not in release.core.read_namespaced_secret("first-keys", "team").metadata.labels
        )
    finally:
        release.remove()
