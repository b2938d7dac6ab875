"""The speed hooks change nothing that a task can see."""

from tests.support.waiting import eventually


def test_tasks_find_a_preloaded_module_and_nothing_of_each_other(airflow):
    """Five tasks on four slots at most, so two share one."""
    found = [task.result() for task in airflow.run("forks").tasks()]
    assert [(it["mark"], it["collects_at"]) for it in found] == [(None, 2000)] * 5
    assert len({it["random"] for it in found}) == 5
    assert all(it["uncounted"] for it in found)
    # The ports of the API server and the log store, on hosts and in the chart.
    assert not {port for it in found for port in it["ports"]} & {8080, 8443}


def test_a_task_whose_process_dies_is_retried_at_once_and_finds_nothing_of_its_first_try(airflow):
    task = airflow.trigger("dies_once").succeeds(30).task("stale_xcom")
    assert (task.tries, task.result()) == (2, [None])


def test_a_warm_pod_takes_one_task_and_ends(airflow, cluster):
    def waiting():
        return {name for name, pod in cluster.warm().items() if pod.status.phase == "Running"}

    airflow.run("hybrid_routing")
    ready = eventually(lambda: len(found := waiting()) == 2 and found, "two warm pods")
    first, second = (airflow.run("hybrid_routing").task("on_pod") for _ in range(2))
    assert {first.result(), second.result()} == ready
    first.logs(f"Running on {first.result()}")
    eventually(lambda: not ready & (cluster.pods() | cluster.warm()).keys(), "them to go")


def test_a_task_may_end_in_the_triggerer(airflow):
    assert airflow.run("ends_in_trigger").task("wait").state == "success"
