"""The team's own PostgreSQL, broker and bucket, each over verified TLS."""

import pytest

from tests.support.theirs import ADDRESS, BUCKET_SECRET, PASSWORD
from tests.support.waiting import eventually

pytestmark = pytest.mark.long


def test_external_services_replace_every_bundled_one(theirs, another, markers):
    for start in (theirs.postgresql, theirs.rabbitmq, theirs.redis, theirs.bucket):
        start()
    there = {"host": ADDRESS, "ca": theirs.ca}
    roles = {"name": "meta", "user": "meta", "resultsName": "results", "resultsUser": "results"}
    keys = {"writerKeyId": "writer", "readerKeyId": "reader"}
    release = another(
        "external",
        database=there | roles,
        broker=there | {"engine": "rabbitmq", "user": "airflow", "database": "team/a"},
        logs={"bucket": "airflow", "prefix": "task logs", "endpoint": f"{ADDRESS}:8333", "ca": theirs.ca} | keys,
    )
    given = dict.fromkeys(["database", "results", "broker"], PASSWORD)
    release.values["secrets"] = release.give_secret(
        "theirs", **given, **{f"log-{it}": BUCKET_SECRET for it in keys.values()}
    )
    release.with_values("install", "--wait").succeeds()
    assert {pod.metadata.owner_references[0].kind for pod in release.pods().values()} == {"ReplicaSet"}

    with release.forwarded() as airflow:
        run = airflow.trigger("held", at_least=30)
        markers.wait(run, 2)
        for name in ("on_worker", "in_pod"):
            eventually(lambda name=name: "before the hold" in run.task(name).printed_lines(), "a live log", 30)
        markers.each_ran_once(run)
        for task in run.tasks():
            eventually(lambda task=task: "after the hold" in task.printed_lines(), "the end of the log", 30)
    (worker,) = release.pods("worker-default").values()
    assert worker.status.container_statuses[0].restart_count == 0
    assert "PRECONDITION_FAILED" not in release.kubectl("logs", worker.metadata.name).output
    assert theirs.s3("list_objects_v2(Bucket='airflow', Prefix='task logs/dag_id=held/')")["KeyCount"] >= 4

    release.values["broker"] = there | {"port": 6380, "user": "airflow", "database": "3"}
    release.with_values("upgrade", "--wait").succeeds()
    eventually(lambda: not release.pods(leaving=True), "the old pods to stop")
    release.helm("test", "external", "--logs").succeeds()
