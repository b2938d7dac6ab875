"""DAGs are released apart from the runtime: gated, at one moment, with versions, and with nothing restarted."""

import threading
from contextlib import contextmanager

import requests

from tests.support import data, hosts
from tests.support.waiting import eventually

EVERYWHERE = "control1", "worker1", "worker2"
WAYS = "beside", "home", "option"


@contextmanager
def never_failing(airflow):
    """Meanwhile the API must answer every request."""
    faults, done = [], threading.Event()

    def ask():
        while not done.wait(0.2):
            try:
                airflow.call("GET", "/pools")
            except (AssertionError, requests.RequestException) as error:
                faults.append(error)

    thread = threading.Thread(target=ask)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
    assert faults == []


def ran_on(run, markers):
    """The versions that a run's tasks, retry and callback had, by every way to the folder."""
    markers.let_go(run)
    run.succeeds()
    seen = [run.task(name).result() for name in ("on_worker", "in_pod")]
    assert not seen[0]["can write"]
    return (
        {it["version"] for it in markers.wait(run, 6)} | {it[way] for it in seen for way in WAYS} | {seen[1]["fixed"]}
    )


def code_of(run):
    (version,) = run.airflow.call("GET", run.path)["dag_versions"]
    return run.airflow.call("GET", f"/dagSources/versions?version_number={version['version_number']}")["content"]


def test_a_run_keeps_its_version_and_the_next_has_the_new_one(team, airflow, markers):
    first, running = team.version(), hosts.running(*EVERYWHERE)
    markers.wait(old := airflow.trigger("versions"), 1)
    second = team.change_code()
    # The old run must go on looking in the old file.
    (moved := team.dags / "moved.py").write_text(f"# {second}\n{(team.dags / 'versions.py').read_text()}")
    (team.dags / "versions.py").unlink()
    with never_failing(airflow):
        team.release_dags().succeeds()
    new = airflow.trigger("versions")
    assert (ran_on(new, markers), ran_on(old, markers)) == ({second}, {first})
    assert new.task("on_worker").result()["fixed"] == second
    assert (second in code_of(old), code_of(new)) == (False, moved.read_text())
    assert airflow.call("GET", new.path)["bundle_version"].startswith(f"commit {team.git('rev-parse', '@')[:12]} by ")
    assert (
        len({it["bundle_version"] for it in airflow.call("GET", "/dags")["dags"] if it["bundle_name"] == "dags-folder"})
        == 1
    )

    assert team.release_dags().succeeds().changed == set()
    assert team.deploy().succeeds().changed == set()
    team.play("playbooks/rollback.yml").succeeds()
    assert ran_on(airflow.trigger("versions"), markers) == {first}
    team.release_dags().fails("was rolled back")
    assert hosts.running(*EVERYWHERE) == running
    team.change_code()


def test_site_yml_restarts_nothing_for_an_edit_inside_a_task(team, airflow, markers):
    running, earlier = hosts.running(*EVERYWHERE), airflow.trigger("versions")
    ran_on(earlier, markers)
    version, file = team.change_code(), team.dags / "versions.py"
    file.write_text(f"{file.read_text()}# {version}\n")
    assert "Only the DAGs are new" in team.deploy().succeeds().text
    assert ran_on(later := airflow.trigger("versions"), markers) == {version}
    assert (version in code_of(earlier), version in code_of(later)) == (False, True)
    assert hosts.running(*EVERYWHERE) == running


def test_a_refused_release_changes_nothing(team, airflow, markers, untouched):
    def live():
        return data.sql("SELECT dag_id, bundle_version, is_stale FROM dag ORDER BY 1"), data.sql("TABLE import_error")

    check, before, version = untouched(), live(), team.version()
    team.change_code()
    held = (team.dags / "held.py").read_text()
    (team.dags / "broken.py").write_text("from airflow.sdk import DAG\nimport nowhere\n")
    (team.dags / "twin.py").write_text(held.replace('"on_worker"', '"on_worker", queue="gpu", pool="none"'))
    team.release_dags().fails(
        "dags/broken.py:2: ModuleNotFoundError", 'id "held" is also in dags/held.py', 'queue "gpu"', 'pool "none"'
    )
    (team.dags / "broken.py").write_text(
        "from airflow.sdk import DAG\ndag = DAG('x', access_control={'Nobody': {'can_read'}})"
    )
    (team.dags / "twin.py").unlink()
    team.release_dags().fails("broken.py cannot be stored", "Nobody")
    for name in ("broken", "held"):
        (team.dags / f"{name}.py").unlink()
    assert "removes the DAGs: deferred, held" in team.release_dags("--check").succeeds().text
    markers.wait(run := airflow.trigger("held"), 2)
    team.release_dags(airflow_release_wait=1).fails('Task "in_pod" of the DAG "held"')
    markers.each_ran_once(run)
    check()
    assert live() == before
    team.change_code(version)


def test_only_files_that_read_outside_data_are_parsed_again_and_again(airflow):
    def parsed():
        rows = data.sql("SELECT dag_id, last_parsed_time FROM dag WHERE dag_id IN ('reads_at_import', 'versions')")
        return dict(row.split("|") for row in rows.splitlines())

    def rests_for_a_round():
        before = parsed()
        eventually(lambda: parsed()["reads_at_import"] != before["reads_at_import"], "the next parse", 45)
        return parsed()["versions"] == before["versions"]

    # A first parse may have waited for the disk.
    eventually(rests_for_a_round, "a round without the other file")


def test_a_runtime_release_and_its_rollback_keep_the_api_answering_and_spare_running_tasks(team, airflow, markers):
    first, stamp = team.version(), (team.folder / "plugins/stamp.txt").read_text()
    markers.wait(old := airflow.trigger("versions"), 1)
    markers.wait(held := airflow.trigger("held"), 2)
    second = team.change_runtime()
    with never_failing(airflow):
        outcome = team.deploy().succeeds()
    for proof in ("worker1: ran a task on worker1", "worker2: ran a task on worker2", "a pod: ran a task on"):
        assert proof in outcome.text
    assert (ran_on(airflow.trigger("versions"), markers), ran_on(old, markers)) == ({second}, {first})

    team.change_code(first)
    (team.folder / "plugins/stamp.txt").write_text(stamp)
    with never_failing(airflow):
        team.play("playbooks/rollback.yml").succeeds()
    assert ran_on(airflow.trigger("versions"), markers) == {first}
    markers.each_ran_once(held)
