"""For a deployment with two workers of one slot each."""


def test_one_slot_each_puts_parallel_tasks_on_different_workers(airflow, site):
    t1, t2, t3, t4 = map(airflow.run("in_parallel").task, ["t1", "t2", "t3", "t4"])
    assert {t2.result(), t3.result()} == site.workers()
    assert t1.end <= min(t2.start, t3.start)
    assert max(t2.start, t3.start) < min(t2.end, t3.end)
    assert t4.start >= max(t2.end, t3.end)
