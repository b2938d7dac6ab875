"""A pod that Kubernetes rejects or never admits costs no retry and holds up no other."""

from kubernetes import client

from tests.support import data, hosts
from tests.support.waiting import eventually


def test_a_pod_that_the_kubelet_rejects_is_made_again(airflow, cluster):
    run = airflow.trigger("rejected")
    try:
        eventually(lambda: run.task("only").state == "queued", "the task to be queued")
        run.task("only").logs("Another pod takes over", "NodeAffinity")
        cluster.core.patch_node("k8s1", {"metadata": {"labels": {"welcome": "yes"}}})
        assert run.succeeds(120).task("only").tries == 1
    finally:
        cluster.core.patch_node("k8s1", {"metadata": {"labels": {"welcome": None}}})


def test_pods_that_a_webhook_never_admits_hold_up_no_other(airflow, cluster):
    webhook = {
        "name": "away.example.com",
        "clientConfig": {"url": "https://127.0.0.1:9/"},
        "rules": [{"operations": ["CREATE"], "apiGroups": [""], "apiVersions": ["v1"], "resources": ["pods"]}],
        "objectSelector": {"matchLabels": {"admit": "never"}},
        "sideEffects": "None",
        "admissionReviewVersions": ["v1"],
    }
    admission = client.AdmissionregistrationV1Api(cluster.api)
    admission.create_validating_webhook_configuration({"metadata": {"name": "away"}, "webhooks": [webhook]})
    try:
        stuck = airflow.trigger("never_admitted")
        eventually(lambda: {task.state for task in stuck.tasks()} == {"queued"}, "the tasks to be queued")
        stuck.task("t16").logs("waits", "away.example.com")
        airflow.trigger("hybrid_routing").succeeds(60)
        airflow.call("PATCH", stuck.path, {"state": "failed"})
    finally:
        admission.delete_validating_webhook_configuration("away")
    eventually(lambda: not cluster.pods(), "no pod to be left")


def test_a_missing_volume_times_out_while_other_pods_run(draft, admin, markers):
    draft.set(airflow_pod_pending_timeout=30)
    draft.deploy().succeeds()
    markers.wait(held := admin.trigger("held"), 2)
    task = admin.trigger("missing_volume").ends(90).task("only")
    assert task.logs("did not start within 30 s", '"missing" not found').state == "failed"
    markers.each_ran_once(held)


def test_a_deadlines_callback_runs_in_a_pod_and_on_a_worker(airflow):
    running, began = hosts.running("control1"), data.sql("SELECT now()")
    for run in [airflow.trigger(f"late_{it}Executor") for it in ("Kubernetes", "Celery")]:
        run.succeeds(90)
    states = f"SELECT state FROM callback WHERE type = 'executor' AND created_at > '{began}'"
    eventually(lambda: data.sql(states).split() == ["success"] * 2, "both callbacks", 30)
    assert hosts.running("control1") == running
