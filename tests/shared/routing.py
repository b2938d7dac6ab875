"""Each task runs where it should, by evidence from outside Airflow."""

import pytest
from ansible.parsing.dataloader import DataLoader

from lab.machine import CHECKOUT
from tests.support import hosts
from tests.support.waiting import eventually

SETTINGS = DataLoader().load_from_file(str(CHECKOUT / "tests/support/awkward.yml"))


@pytest.mark.parametrize(("dag", "count"), [("routing_forms", 10), ("routing_defaults", 3)])
def test_every_routing_form_runs_where_it_says(airflow, cluster, site, dag, count):
    with cluster.recording() as pods:
        tasks = airflow.run(dag).tasks()
    assert len(tasks) == count
    for task in tasks:
        if task.id.endswith("in_pod"):
            assert pods[task.result()].metadata.annotations["task_id"] == task.id
        else:
            assert task.result() in site.workers(), task.id
    assert len({task.result() for task in tasks} - site.workers()) == sum(task.id.endswith("in_pod") for task in tasks)


def test_pod_gets_the_resources_that_it_requests(airflow, cluster):
    with cluster.recording() as pods:
        task = airflow.run("pod_resources").task("heavy")
    assert pods[task.hostname].spec.containers[0].resources.requests == {"cpu": "500m", "memory": "1000Mi"}


def test_pod_override_sets_image_placement_and_environment(airflow, cluster, site):
    control, image = hosts.host("control1"), max(site.running_images())
    docker = "docker --config /run/test-login"
    login = hosts.kept("secrets")["passwords"]["registry-push"]
    control.check_output(f"printf %s | {docker} login -u registry-push --password-stdin 172.29.77.10:5000", login)
    control.check_output(f"{docker} pull {image}")
    control.check_output(f"docker tag {image} 172.29.77.10:5000/other:1 && {docker} push 172.29.77.10:5000/other:1")
    control.check_output("rm -r /run/test-login")

    with cluster.recording() as pods:
        task = airflow.run("routing_override").task("overridden")
    spec = pods[task.hostname].spec
    assert spec.containers[0].image == "172.29.77.10:5000/other:1"
    assert spec.containers[0].resources.requests == {"cpu": "100m", "memory": "3Gi"}
    assert spec.containers[0].resources.limits == {"memory": "3Gi"}
    assert spec.node_selector == {"kubernetes.io/hostname": "k8s1"}
    assert "heavy" in {toleration.key for toleration in spec.tolerations}
    assert task.result() == "from the pod"


def test_tasks_in_sequence_do_not_overlap(airflow):
    t1, t2, t3 = map(airflow.run("in_sequence").task, ["t1", "t2", "t3"])
    assert t1.end <= t2.start
    assert t2.end <= t3.start


def test_worker_and_pod_see_the_same_world(airflow):
    airflow.put("variables", {"key": "greeting", "value": "grüß $dich"})
    airflow.put("connections", {"connection_id": "warehouse", "conn_type": "generic", "password": "p@ss/word"})
    run = airflow.run("both_sides")
    worker, pod, back = (run.task(name).result() for name in ("on_worker", "in_pod", "back_on_worker"))

    awkward = SETTINGS["airflow_env"]["AWKWARD"]
    expected = {
        "variable": "grüß $dich",
        "connection": "p@ss/word",
        "jq": "2\n",
        "option": 777,
        "env": awkward,
        "user": 50000,
    }
    assert worker == expected | {"received": "nothing", "packages": worker["packages"]}
    assert pod == worker | {"received": awkward}
    assert back["received"] == "grüß $dich"
    assert {"apache-airflow==3.4.1", "humanfriendly==10.0"} <= set(pod["packages"])


def test_what_tasks_ordinarily_do_works_alike_on_a_worker_and_in_a_pod(airflow):
    results = {task.id: task.result() for task in airflow.run("ordinary").tasks()}
    expected = {
        "pools": [1, 2, 3],
        "terminated": -15,
        "dags at home": True,
        "can alter dags": False,
        "shared memory": 1 << 30,
        "tools": [0, 0, 0],
    }
    assert results["on_worker"] == results["in_pod"] == expected
    assert results["virtualenv_on_worker"] == results["virtualenv_in_pod"] == ["pendulum", True]
    search = "grep -las '432[1]' /proc/[0-9]*/cmdline | xargs -r grep -las '^sleep'; true"
    for name in ("worker1", "worker2", "k8s1"):
        eventually(lambda name=name: not hosts.host(name).check_output(search), "the task's child to end", 10)


def test_template_files_beside_the_dags_are_baked(airflow):
    assert airflow.run("templated").task("query").result() == "SELECT 'templated';"


def test_scheduler_workers_and_pod_run_one_digest(airflow, cluster, site):
    with cluster.recording() as pods:
        task = airflow.run("hybrid_routing").task("on_pod")
    pod = pods[task.result()]
    images = [pod.spec.containers[0].image, *site.running_images()]
    assert len(images) == 7
    assert len(set(images)) == 1
    assert "@sha256:" in images[0]
    assert pod.metadata.annotations["cluster-autoscaler.kubernetes.io/safe-to-evict"] == "false"
