"""Airflow's own DAG processor and Git bundle, with a server on loopback. tests/daily has the real ones."""

import pytest

from tests.support.probing import probe


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    return probe("dag_sources", tmp_path_factory.mktemp("sources"))


def test_a_callback_runs_at_once_on_its_commit_while_git_is_away(seen):
    assert seen["outage"]["to_run"] == ["first"]
    assert seen["outage"]["callback"]["seconds"] < 4
    assert seen["outage"]["unknown_commit"]["seconds"] < 4


def test_a_callback_stays_in_the_database_until_its_repository_is_cloned(seen):
    assert seen["outage"]["taken_before_a_clone"] == 0


def test_pushes_go_live_after_an_outage(seen):
    assert (seen["outage"]["after"], seen["outage"]["after_a_lost_clone"]) == ("third", "fourth")


def test_a_commit_that_the_clone_lacks_is_fetched(seen):
    assert seen["outage"]["not_yet_fetched"] == "fifth"


def test_a_silent_server_is_given_up_and_then_left_alone(seen):
    first, again = seen["outage"]["silent"], seen["outage"]["silent_again"]
    assert (first["failed"], again["failed"], again["requests"]) == (True, True, 0)
    assert first["seconds"] < 4


def test_a_push_cannot_take_a_baked_dags_id(seen):
    assert seen["clash"]["pushed"] == {
        "owners": {"etl": "baked", "other": "git"},
        "errors": {"git": 'This DAG id is taken: "etl" is in dag.py of baked. Rename one, or remove that one first.'},
    }


def test_a_dag_keeps_its_id_while_its_file_does_not_import(seen):
    assert seen["clash"]["while_the_owner_is_broken"]["owners"]["etl"] == "baked"


def test_a_dag_moves_once_its_first_owner_has_dropped_it(seen):
    assert seen["clash"]["moved"] == {"owners": {"etl": "git", "other": "git"}, "errors": {}}
