"""Properties of the plan, for any inventory."""

import json

from hypothesis import given
from hypothesis import strategies as st

from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.contract import roster
from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.plan import report, sizing
from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.release import gate
from tests.support.planning import Paper, parse

WORKER = st.fixed_dictionaries(
    {},
    optional={
        "airflow_worker_concurrency": st.integers(1, 1024),
        "airflow_worker_queues": st.lists(st.sampled_from(["default", "gpu", "io"]), min_size=1),
        "airflow_worker_state": st.sampled_from(["present", "drained", "absent"]),
    },
)
WORKERS = st.lists(WORKER, max_size=8).map(
    lambda each: {"worker0": {}} | {f"worker{n + 1}": one for n, one in enumerate(each)}
)
CLUSTER = st.fixed_dictionaries(
    {}, optional={"airflow_kubeconfig": st.just("k"), "airflow_kubernetes_max_pods": st.integers(1, 5000)}
)


def generations(steps):
    return {name: worker["generation"] for name, worker in steps["workers"].items()}


@given(WORKERS, CLUSTER)
def test_no_limit_caps_the_capacity_and_connections_stay_in_budget(workers, cluster):
    paper = Paper()
    paper.deploy(parse(workers, **cluster))
    limits, budget = paper.plan["limits"], paper.plan["connections"]
    slots = sum(
        w.get("airflow_worker_concurrency", 16)
        for w in workers.values()
        if w.get("airflow_worker_state", "present") == "present"
    )
    pods = cluster.get("airflow_kubernetes_max_pods", 32) if "airflow_kubeconfig" in cluster else 0
    assert min(limits["parallelism"], limits["default_pool"], limits["max_active_tasks_per_dag"]) >= slots + pods
    assert sum(budget[pool] for pool in ("metadata_pool", "migration_pool", "reserved")) <= budget["max_connections"]


@given(st.integers(1, 256), st.integers(2048, 2_000_000), st.sets(st.sampled_from(["control", "database", "broker"])))
def test_the_default_concurrency_fits_the_host(cores, memory, neighbours):
    limit = sizing.worker_memory(memory, list(neighbours))
    slots = sizing.concurrency(cores, limit)
    assert 1 <= slots <= 4 * cores
    assert sizing.WORKER_OVERHEAD + slots * sizing.SLOT_MEMORY <= limit < memory


@given(WORKERS, CLUSTER)
def test_a_second_run_has_nothing_to_do(workers, cluster):
    paper, asked = Paper(), parse(workers, **cluster)
    paper.deploy(asked, "old")
    first = paper.deploy(asked)
    second = paper.deploy(asked)
    assert (second["unproved"], second["prepare"], second["at_risk"]) == (False, {}, None)
    assert second["record_before"] == second["record_after"] == first["record_after"]
    assert second["roster_before"] == second["roster_after"] == first["roster_after"]
    assert all(second[part] == first[part] for part in ("control", "workers", "chart"))


@given(WORKERS, CLUSTER, WORKER)
def test_adding_a_worker_replaces_no_other(workers, cluster, added):
    paper = Paper()
    before = generations(paper.deploy(parse(workers, **cluster)))
    assert before.items() <= generations(paper.deploy(parse(workers | {"new": added}, **cluster))).items()


@given(WORKERS, st.data())
def test_after_a_release_no_old_generation_serves_and_before_it_no_new_one(workers, data):
    paper, asked = Paper(), parse(workers)
    first = paper.deploy(asked, "old")
    missing = data.draw(st.sets(st.sampled_from(sorted(workers))))
    steps = paper.deploy(asked, "new", **{data.draw(st.sampled_from(["unreachable", "left_out"])): missing})
    for name, generation in generations(first).items():
        assert roster.mode(steps["roster_after"], name, generation) == "retiring"
        if first["workers"][name]["mode"] == "serving":
            assert roster.mode(steps["roster_before"], name, generation) == "serving"
    for name, generation in generations(steps).items():
        assert roster.mode(steps["roster_before"], name, generation) == "standby"
    assert not missing & {target["name"] for target in steps["targets"]}


def test_a_worker_left_out_goes_on_when_only_its_own_settings_changed():
    paper = Paper()
    before = paper.deploy(parse())["roster_after"]
    after = paper.deploy(parse(airflow_worker_concurrency=3), left_out=["worker2"])["roster_after"]
    assert after["workers"]["worker2"] == before["workers"]["worker2"]
    assert after["workers"]["worker1"] != before["workers"]["worker1"]


def test_task_hosts_get_no_control_secret():
    paper = Paper()
    steps = paper.deploy(
        parse(
            airflow_kubeconfig="k", airflow_kubernetes_workers={"a": {}}, airflow_control_env={"LOGIN": "control-only"}
        )
    )
    reachable = json.dumps([steps["workers"], steps["chart"], steps["roster_after"]])
    hidden = [
        value
        for name, value in paper.secrets["passwords"].items()
        if name not in {"broker", "log-writer", "registry-pull"}
    ]
    assert [
        secret
        for secret in (*hidden, *paper.secrets["fernet_keys"], "control-only", "PRIVATE KEY")
        if secret in reachable
    ] == []


def test_the_public_plan_has_no_value_that_may_be_secret():
    paper = Paper()
    asked = parse(
        airflow_env={"TOKEN": "s3cret"},
        airflow_config={"sentry": {"sentry_dsn": "s3cret"}},
        airflow_admin_password="s3cret",
        airflow_requirements=["lib @ https://ci:s3cret@git.example.com/lib.whl"],
    )
    paper.deploy(asked)
    assert "s3cret" not in json.dumps(report.public(paper.plan, asked["cluster"])) + report.describe(
        paper.plan, asked["cluster"], True
    )


def test_a_release_that_migrates_is_not_undone():
    paper = Paper()
    paper.deploy(parse())
    assert paper.deploy(parse(), "b")["can_undo"]
    steps = paper.deploy(parse(), "c", {"schema": "3.4.0"})
    assert (steps["can_undo"], steps["parse_first"], bool(steps["record_holding"])) == (False, True, True)


def test_a_file_that_the_gate_could_not_parse_removes_no_task():
    old = gate.NO_REPORT | {"dags": {"a": {"file": "a.py", "tasks": ["x", "y"]}, "b": {"file": "b.py", "tasks": ["z"]}}}
    new = {"schema": "3", "dags": {"a": {"file": "a.py", "tasks": ["x"]}}, "unparsed": [{"file": "b.py"}]}
    assert gate.removed_tasks(old, new) == {"a": ["y"]}


def test_the_result_database_is_served_only_while_a_rollback_may_need_it():
    paper, seen = Paper(), []
    for digest, earlier in [("a", True), ("b", False), ("c", False), ("c", False)]:
        files = paper.deploy(parse(), digest, earlier=earlier)["workers"]["worker1"]["container"]["files"]
        seen.append(("results" in files, "results" in files["settings.json"], paper.plan["serves_results"]))
    assert seen == [(True, True, False), (False, False, True), (False, False, True), (False, False, False)]


def test_a_worker_is_gone_when_it_is_both_removed_and_out_of_reach():
    def gone(workers, **more):
        (paper := Paper()).deploy(parse())
        return paper.deploy(parse({"worker1": {}} | workers), **more)["gone"]

    absent = {"worker2": {"airflow_worker_state": "absent"}}
    assert gone({}) == gone(absent, unreachable=["worker2"]) == ["worker2"]
    assert gone(absent) == gone({"worker2": {}}, unreachable=["worker2"]) == []
