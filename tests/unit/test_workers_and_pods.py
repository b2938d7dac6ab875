"""Workers that differ, and pods with more in them."""

import json

import kubernetes_validate
import pytest

from ansible_collections.airflow_hybrid.cluster.images.runtime.src.airflow_hybrid.contract import pod_template
from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.contract import settings
from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.plan import report
from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.refusal import PlanError
from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.release import gate, rollout
from tests.support.planning import Paper, parse
from tests.support.rendering import render
from tests.unit.test_chart import IMAGE, Chart

ML = {"airflow_extra_images": {"ml": {"requirements": ["torch"]}}}
DIGEST = "sha256:" + "e" * 64
BAKED = {"extra_images": {"ml": DIGEST}}
GPU = {"airflow_worker_queues": "gpu", "airflow_worker_image": "ml"}
NFS = {"volumes": [{"name": "share", "nfs": {"server": "files", "path": "/"}}]}


def read(container):
    return json.loads(container["files"]["settings.json"])


def test_a_worker_has_its_own_image_and_environment_and_no_other_does():
    own = GPU | {"airflow_worker_env": {"KIND": "gpu-secret", "AIRFLOW__LOGGING__LOGGING_LEVEL": "DEBUG"}}
    shared = {"airflow_env": {"KIND": "plain"}, "airflow_config": {"logging": {"logging_level": "INFO"}}}
    paper, asked = Paper(), parse({"worker1": {}, "worker2": own}, **ML, **shared)
    steps = paper.deploy(asked, report=BAKED)
    found = {}
    for name, worker in steps["workers"].items():
        variables = settings.environment(read(worker["container"]), str)
        found[name] = worker["container"]["image"], variables["KIND"], variables["AIRFLOW__LOGGING__LOGGING_LEVEL"]
    assert found == {
        "worker1": ("registry/airflow@sha256:a", "plain", "INFO"),
        "worker2": (f"registry/airflow@{DIGEST}", "gpu-secret", "DEBUG"),
    }
    assert read(steps["control"]["dag-processor"])["queues"]["gpu"]["image"] == "ml"
    assert "gpu-secret" not in json.dumps(report.public(paper.plan, asked["cluster"]))


def test_an_image_that_is_not_baked_is_refused():
    with pytest.raises(PlanError, match='worker2: airflow_worker_image is "ml", and airflow_extra_images has: none'):
        parse({"worker2": GPU})
    (paper := Paper()).deploy(parse({"worker2": GPU}, **ML))
    assert "which release" in next(rollout.missing_images(paper.plan, paper.record["current"]))


@pytest.mark.parametrize(
    ("workers", "need", "words"),
    [
        ({"a": GPU}, {"image": "ml"}, None),
        ({"a": GPU, "b": {"airflow_worker_queues": "gpu"}}, {"image": "ml"}, "not every worker of the queue"),
        ({"a": GPU | {"airflow_worker_docker": True}}, {"docker": True}, None),
        ({"a": GPU}, {"docker": True}, "airflow_worker_docker: true"),
    ],
)
def test_every_worker_of_a_queue_must_have_what_its_tasks_need(workers, need, words):
    (paper := Paper()).deploy(parse(workers, **ML), report=BAKED)
    use = {"file": "dags/a.py", "line": 3, "task": "t", "queue": "gpu", "image": None, "docker": False}
    problems = list(gate.problems(gate.NO_REPORT | {"needs": [use | need]}, paper.plan))
    assert [words in problem for problem in problems] == [True] * bool(words)


def test_a_set_of_the_inventory_is_placed_as_one_of_the_chart():
    own = {"resources": {"limits": {"nvidia.com/gpu": 1, "memory": "16Gi"}}, "pod": {"runtimeClassName": "nvidia"}}
    asked = parse(airflow_kubeconfig="k", airflow_kubernetes_workers={"gpu": own | {"image": "ml"}}, **ML)
    hosted = Chart(Paper().deploy(asked, report=BAKED)["chart"]).templates()["worker-gpu"]["spec"]
    values = {
        "image": IMAGE["image"] | {"extras": {"ml": DIGEST}},
        "workers": {"sets": {"gpu": own | {"extraImage": "ml"}}},
    }
    chart = Chart(values)
    for spec in (hosted, chart.templates()["worker-gpu"]["spec"]):
        (container,) = spec["containers"]
        assert (spec["runtimeClassName"], container["image"].partition("@")[2]) == ("nvidia", DIGEST)
        assert {name: str(it) for name, it in container["resources"]["limits"].items()} == {
            "nvidia.com/gpu": "1",
            "memory": "16Gi",
        }
    assert chart.settings("dag-processor")["queues"]["gpu"]["image"] == "ml"
    render(values | IMAGE).fails("Put the digest that `make image` printed in image.extras")


def test_nfs_needs_a_lower_level_unless_the_namespace_is_anothers():
    with pytest.raises(PlanError, match=r'has the nfs volume "share".* airflow_kubernetes_pod_security to baseline'):
        parse(airflow_kubeconfig="k", airflow_kubernetes_pod=NFS)
    parse(airflow_kubeconfig="k", airflow_kubernetes_pod=NFS, airflow_kubernetes_create_namespaces=False)
    asked = parse(airflow_kubeconfig="k", airflow_kubernetes_pod=NFS, airflow_kubernetes_pod_security="baseline")
    (namespace,) = (it for it in Chart(Paper().deploy(asked)["chart"]).objects if it["kind"] == "Namespace")
    assert namespace["metadata"]["labels"]["pod-security.kubernetes.io/enforce"] == "baseline"


def test_a_pod_with_its_own_account_and_shared_memory_can_still_pull_and_start():
    own = {
        "serviceAccountName": "analyst",
        "containers": [{"name": "proxy", "image": "proxy:1"}],
        "volumes": [{"name": "shm", "emptyDir": {"medium": "Memory"}}],
        "volumeMounts": [{"name": "shm", "mountPath": "/dev/shm"}],
    }
    steps = Paper().deploy(parse(airflow_kubeconfig="k", airflow_kubernetes_pod=own))
    scheduler = read(steps["control"]["scheduler"])
    pod = pod_template.pod_template(scheduler)
    spec = pod_template.completed(pod["spec"], scheduler)
    kubernetes_validate.validate(pod | {"metadata": {"name": "task"}, "spec": spec}, "1.34", strict=True)
    assert (spec["serviceAccountName"], spec["imagePullSecrets"]) == ("analyst", [{"name": "airflow-pull"}])
    assert [it["name"] for it in spec["containers"][0]["volumeMounts"] if it["mountPath"] == "/dev/shm"] == ["shm"]
    assert [(it["name"], it["restartPolicy"]) for it in spec["initContainers"]] == [("proxy", "Always")]


def test_pod_tasks_stay_on_the_serving_release_until_the_new_one_is_proved():
    paper, asked = Paper(), parse(airflow_kubeconfig="k")
    first = read(paper.deploy(asked)["control"]["scheduler"])
    second = paper.deploy(asked, "b")
    earlier = read(second["control"]["scheduler"])["earlier"]
    assert (earlier["image"], earlier["kubernetes"]) == (first["image"], first["kubernetes"])
    assert (second["roster_before"]["pods"], "pods" in second["roster_after"]) == ("earlier", False)
    again = paper.deploy(asked, "b")
    assert (again["control"], "pods" in again["roster_before"]) == (second["control"], False)


@pytest.mark.parametrize(
    "change", [{"airflow_url": "https://airflow.example.com"}, {"airflow_log_bucket": "https://s3.example.com/logs"}]
)
def test_the_running_schedulers_pods_keep_their_secret_through_any_change(change):
    paper = Paper()
    secret = read(paper.deploy(parse(airflow_kubeconfig="k"))["control"]["scheduler"])["kubernetes"]["secret"]
    kept = paper.deploy(parse(airflow_kubeconfig="k", **change))["chart"]["hosted"]["taskSettings"]
    assert (secret in kept, len(kept)) == (True, 2)
