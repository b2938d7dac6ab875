"""The plan for three hosts in the core groups, and which of their records counts."""

import json

import pytest

from ansible_collections.airflow_hybrid.cluster.plugins.module_utils import docker
from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.inventory import asked
from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.plan import registries, run_checks
from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.refusal import PlanError
from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.release import kept, record
from tests.support.planning import FACTS, Paper

CORES = ["a", "b", "c"]
RECORD = {"format": 1, "gateways": dict.fromkeys(CORES, ""), "database_hosts": CORES, "current": {"id": "1"}}


def parse(control=CORES, database=CORES, broker=CORES, own=None, **variables):
    groups = {"airflow_control": control, "airflow_database": database, "airflow_broker": broker}
    groups["airflow_workers"] = ["w"]
    hosts = {host: variables | (own or {}).get(host, {}) for members in groups.values() for host in members}
    return asked.parse(groups | {"all": list(hosts)}, hosts, "/team/inventory")


def answer(serial, database="member", **changed):
    files = {"secrets": {"of": serial}, "record": RECORD, "roster": {"of": serial}} | changed
    return files | {"serials": dict.fromkeys(files, serial), "host": {}, "dags": None, "database": database}


EMPTY = answer(0, "empty", secrets=None, record=None, roster=None)


@pytest.mark.parametrize(
    ("groups", "words"),
    [
        ({"database": ["a", "b"]}, "takes one host, or 3, 5 or 7. A majority"),
        ({"database": [*CORES, "d"]}, "an even number"),
        ({"database": ["a"]}, "need three hosts in airflow_database"),
        ({"airflow_broker_engine": "rabbitmq"}, "with RabbitMQ the group airflow_broker takes one host, because"),
    ],
)
def test_a_count_that_cannot_work_is_refused_with_the_reason(groups, words):
    with pytest.raises(PlanError, match=words):
        parse(**groups)


@pytest.mark.parametrize(
    ("listed", "absent", "gateways"), [("ab", "", "a"), ("abc", "", "abc"), ("abc", "c", "a"), ("abcd", "a", "bcd")]
)
def test_three_control_hosts_or_more_each_have_a_gateway(listed, absent, gateways):
    own = {host: {"airflow_control_state": "absent"} for host in absent}
    assert parse(control=list(listed), own=own)["groups"]["control"] == list(gateways)


def test_the_newest_counts_and_its_host_leads_the_run():
    stored = kept.newest(parse(), {"a": answer(5), "c": answer(9, "leader")}, CORES, now=7)
    assert (stored["roster"], stored["serial"], stored["behind"]) == ({"of": 9}, 10, True)
    assert [stored["inventory"][it] for it in ("lead", "backups", "away")] == ["c", "c", ["b"]]
    assert stored["keepers"] == ["a", "c"]


@pytest.mark.parametrize("answers", [{"b": answer(5)}, {"a": EMPTY, "b": answer(5)}], ids=["alone", "with_an_empty"])
def test_one_record_of_three_is_not_trusted(answers):
    with pytest.raises(PlanError, match="Most of a, b, c must be there"):
        kept.newest(parse(), answers, CORES, now=0)


def test_in_growing_the_control_host_counts_and_not_the_copy_on_the_database_host():
    old = {"record": {"format": 1}}
    answers = {
        "a": EMPTY,
        "b": answer(0, "data", **old, secrets={"old": 1}, roster=None),
        "c": answer(0, "empty", **old),
    }
    stored = kept.newest(parse(), answers, CORES, now=3)
    assert (stored["secrets"], stored["inventory"]["lead"], stored["inventory"]["backups"]) == ({"of": 0}, "c", "b")


def test_one_control_host_has_no_serial_numbers():
    inventory = parse(["a"], ["a"], ["a"])
    assert kept.newest(inventory, {"a": answer(0, record={"format": 1})}, ["a"], now=3)["serial"] is None


def test_no_container_depends_on_which_host_is_away():
    paper, inventory = Paper(), parse()
    first = paper.deploy(inventory)
    second = paper.deploy(inventory | {"lead": "b", "backups": "c", "away": ["a"]}, unreachable=["a"])
    assert not second["unproved"]
    assert second["record_after"] == first["record_after"]
    scheduler = json.loads(second["control"]["scheduler"]["files"]["settings.json"])
    assert scheduler["database"]["hosts"] == scheduler["celery"]["broker"]["hosts"] == CORES


def test_the_roster_allows_both_releases_until_the_new_one_is_proved():
    paper = Paper()
    (old,) = paper.deploy(parse())["roster_after"]["control"]
    steps = paper.deploy(parse(), digest="b")
    (new,) = steps["roster_after"]["control"]
    assert sorted([old, new]) == steps["roster_before"]["control"] != [old, old]
    assert {json.loads(it["files"]["settings.json"])["release"] for it in steps["control"].values()} == {new}


def problems(inventory, **facts):
    usual = FACTS | {"system": "debian 13", "database": "member", "members": []}
    found = {host: None if facts.get(host, {}) is None else usual | facts.get(host, {}) for host in inventory["hosts"]}
    return " ".join(run_checks.hosts(inventory, found, record.load(RECORD), {"name": "airflow"}))


def test_what_a_run_does_without_and_what_it_refuses():
    assert problems(parse(), c=None) == ""
    assert "it needs 2 of a, b, c" in problems(parse(), b=None, c=None)
    replaced = parse(*[["a", "b", "d"]] * 3)
    assert problems(replaced, d={"database": "empty"}) == ""
    assert "d, of the group airflow_database, cannot be reached" in problems(replaced, d=None)
    assert "d has PostgreSQL databases of its own" in problems(replaced, d={"database": "data"})
    assert "must all run one system" in problems(replaced, d={"system": "debian 12"})
    assert "c leads the database" in problems(replaced, a={"members": [{"name": "c", "role": "leader"}]})
    assert "cannot go on alone" in problems(parse(database=["a"], broker=["a"]))


@pytest.mark.parametrize(
    ("uncopied", "force", "refused"),
    [
        ({"https://d:8443": True}, [], True),
        ({"https://d:8443": True}, ["lost_host"], False),
        ({"https://d:8443": False}, [], False),
        ({"https://b:8443": True}, [], False),
    ],
    ids=["deleted", "forced", "dead", "listed"],
)
def test_a_gateway_is_not_let_go_while_its_logs_are_copied(uncopied, force, refused):
    found = problems(parse(airflow_force=force), a={"logs_uncopied": uncopied})
    assert found.startswith("a is still copying task logs from d,") if refused else found == ""


def test_an_image_on_the_gateways_has_one_name():
    image = registries.renamed("a:5000/airflow@sha256:12", {"a": "a:5000"}, registries.any_gateway(parse()))
    assert docker.local(image) == "airflow-tasks.airflow-hybrid.invalid/airflow:sha256-12"
    assert docker.planned(docker.local(image)) == image
    assert registries.renamed("theirs/airflow@sha256:12", {"a": "a:5000"}, "any") == "theirs/airflow@sha256:12"
