"""The speed hooks change nothing that a task can see."""


def test_tasks_find_a_preloaded_module_and_nothing_of_each_other(airflow):
    """Five tasks on four slots at most, so two share one."""
    found = [task.result() for task in airflow.run("forks").tasks()]
    assert [(it["mark"], it["collects_at"]) for it in found] == [(None, 2000)] * 5
    assert len({it["random"] for it in found}) == 5


def test_a_task_may_end_in_the_triggerer(airflow):
    assert airflow.run("ends_in_trigger").task("wait").state == "success"
