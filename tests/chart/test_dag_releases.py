"""New DAGs on the same runtime replace no pod."""

import shutil

from tests.support import chart
from tests.support.waiting import eventually


def test_dags_go_live_by_helm_and_by_manifests_and_a_bad_version_does_not(release, airflow, markers, tmp_path):
    def standing():
        pods = release.pods().values()
        return {
            (it.metadata.uid, it.status.container_statuses[0].restart_count)
            for it in pods
            if "promote" not in it.metadata.name
        }

    def live():
        return airflow.call("GET", "/dags/held")["bundle_version"]

    def runs_on(run):
        markers.let_go(run)
        assert not run.succeeds().task("on_worker").result()["can write"]
        return {marker["version"] for marker in markers.wait(run, 6)}

    def apply(digest):
        release.values["image"] = image | {"dags": digest}
        manifests = release.with_values(
            "template", "--skip-tests", "--show-only=templates/control.yaml", "--show-only=templates/jobs.yaml"
        )
        release.kubectl(
            "apply", "--server-side", "--field-manager=helm", "--filename=-", stdin=manifests.succeeds().output
        ).succeeds()

    image, pods, first = release.values["image"], standing(), live()
    unserved = shutil.copytree(chart.DAGS, tmp_path / "unserved")
    (unserved / "held.py").write_text((unserved / "held.py").read_text().replace('"kubernetes"', '"gpu"'))
    second, bad = chart.bake(tmp_path / "second", "second"), chart.bake(tmp_path / "bad", "bad", unserved)
    markers.wait(old := airflow.trigger("versions"), 1)
    try:
        release.values["image"] = image | {"dags": second["image"]["digest"]}
        release.with_values("upgrade", "--wait", "--wait-for-jobs").succeeds()
        assert (runs_on(airflow.trigger("versions")), runs_on(old)) == ({"second"}, {"first"})

        before = live()
        apply(bad["image"]["digest"])
        eventually(lambda: 'the queue "gpu"' in str(airflow.call("GET", "/importErrors")), "the refusal to show")
        assert live() == before
    finally:
        apply("")
        # As a GitOps tool prunes them.
        jobs = [it for it in release.kubectl("get", "jobs", "--output=name").output.split() if "promote" in it]
        release.kubectl("delete", *jobs, "--cascade=foreground").succeeds()
        release.values["image"] = image
    eventually(lambda: live() == first, "the image's own DAGs", 180)
    eventually(lambda: "Not released" not in str(airflow.call("GET", "/importErrors")), "the refusal to go", 10)
    assert standing() == pods
