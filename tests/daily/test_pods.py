import pytest
import yaml

from tests.support import data, hosts
from tests.support.pods import Cluster
from tests.support.waiting import eventually


def test_a_task_picks_an_extra_image_by_name(airflow):
    run = airflow.run("images")
    assert run.task("shared").result() == {"humanfriendly": False, "jq": False}
    assert run.task("extra").result() == run.task("mapped").result() == {"humanfriendly": True, "jq": True}


def test_the_teams_policies_run_before_ours_and_the_pod_has_the_defaults(airflow, cluster):
    with cluster.recording() as pods:
        task = airflow.run("by_policy").task("big_one")
    pod = pods[task.hostname]
    assert task.result() == pod.metadata.labels["cost-centre"] == "data"
    assert pod.spec.node_selector == {"kubernetes.io/hostname": "k8s1"}
    resources = pod.spec.containers[0].resources
    assert (resources.requests, resources.limits) == ({"cpu": "100m", "memory": "512Mi"}, {"memory": "1Gi"})


@pytest.mark.parametrize(("name", "place"), [("on_worker", "worker"), ("in_pod", "defers-in-pod-")])
def test_a_deferred_task_resumes_on_its_executor_with_one_log(airflow, name, place):
    task = airflow.run("defers").task(name).logs(f"before, on {place}", "Trigger fired", f"after, on {place}")
    lines = [line.partition(",")[0] for line in task.printed_lines() if line.startswith(("before,", "after,"))]
    assert (lines, task.tries) == (["before", "after"], 1)


def test_the_pod_operator_has_its_namespace_and_no_other(airflow):
    image = hosts.kept("record")["current"]["image"]
    with Cluster("airflow-operator").recording() as pods:
        run = airflow.run("pod_operator", image=image)
    assert len(pods) == 2
    for task in run.tasks():
        task.logs("printed in its own pod")
    assert airflow.trigger("pod_operator_elsewhere", image=image).ends().task("waits").logs("403").state == "failed"


def test_a_worker_has_its_hosts_folder_and_device(airflow):
    run = airflow.run("mounts")
    assert (run.task("folder").result(), run.task("device").result()) == ("from the host", "3")


def test_a_missing_folder_is_named_before_anything_changes(team):
    assert team.deploy(airflow_worker_mounts=["/nowhere"]).fails("worker2", "has no /nowhere").changed == set()


def test_the_command_line_makes_the_pods_of_a_dag(team):
    data.airflow_command("kubernetes", "generate-dag-yaml", "images", "--output-path=pods")
    control = hosts.host("control1")
    files = control.check_output("find /var/lib/airflow-hybrid/cli/pods -type f").split()
    pods = [yaml.safe_load(control.file(file).content) for file in files]
    images = {pod["metadata"]["annotations"]["task_id"]: pod["spec"]["containers"][0]["image"] for pod in pods}
    assert images["shared"] == hosts.kept("record")["current"]["image"] != images["extra"] == images["mapped"]
    assert {pod["metadata"]["labels"]["cost-centre"] for pod in pods} == {"data"}


def test_the_command_line_cleans_up_pods(team, cluster):
    labels = dict.fromkeys(["dag_id", "task_id", "try_number", "airflow_version"], "1")
    manifest = yaml.safe_load(
        hosts.host("control1").check_output("docker exec airflow-scheduler cat /tmp/pod-template.json")
    )
    manifest["metadata"] = {"name": "left-behind", "labels": labels}
    manifest["spec"]["containers"][0]["command"] = ["true"]
    cluster.core.create_namespaced_pod(cluster.namespace, manifest)
    eventually(lambda: cluster.pods()["left-behind"].status.phase == "Succeeded", "the pod to end")
    data.airflow_command("kubernetes", "cleanup-pods", "--min-completed-minutes=0")
    cluster.wait_until_gone("left-behind")
