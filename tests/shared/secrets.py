"""No task can reach a secret that it does not need."""

import base64
import json
import zlib

from tests.support.searching import ON_A_POD, ON_A_WORKER, found_in


def test_a_task_finds_only_what_its_side_needs(airflow, everything):
    run = airflow.run("snoop")
    for name, allowed in {"on_worker": ON_A_WORKER, "in_pod": ON_A_POD}.items():
        seen = zlib.decompress(base64.b64decode(run.task(name).result())).decode(errors="replace")
        assert found_in(seen, everything) == allowed


def test_the_task_namespace_holds_only_what_a_pod_needs(cluster, everything):
    mountable = cluster.core.list_namespaced_secret(cluster.namespace).items
    text = "\n".join(base64.b64decode(value).decode() for secret in mountable for value in secret.data.values())
    assert found_in(text, everything) == ON_A_POD
    (pull,) = (
        json.loads(base64.b64decode(s.data[".dockerconfigjson"])) for s in mountable if ".dockerconfigjson" in s.data
    )
    assert [base64.b64decode(login["auth"]).split(b":")[0] for login in pull["auths"].values()] == [b"registry-pull"]
