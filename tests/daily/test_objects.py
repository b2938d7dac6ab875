import json

import pytest
import requests

from tests.daily.inventory import OBJECTS, SECRET, TOKEN
from tests.support import hosts
from tests.support.airflow import Airflow
from tests.support.searching import found_in
from tests.support.theirs import PASSWORD


def test_tasks_read_the_objects_of_the_inventory(airflow):
    wanted = {"variable": OBJECTS["variables"]["as_code"], "password": SECRET}
    assert [task.result() for task in airflow.run("reads", name="as_code").tasks()] == [wanted] * 2
    assert json.loads(airflow.call("GET", "/variables/table")["value"]) == {"a": [1, 2]}
    assert airflow.call("GET", "/pools/sales")["slots"] == 3
    found = airflow.call("GET", "/connections/as_uri")
    assert (found["host"], found["port"], found["schema"]) == ("db.example.com", 5433, "sales")


def test_a_user_has_the_rights_of_its_role_alone(airflow):
    runner = Airflow(airflow.url, SECRET, airflow.ca_file, "runner")
    assert [dag["dag_id"] for dag in runner.call("GET", "/dags")["dags"]] == ["reads"]
    with pytest.raises(AssertionError, match="403"):
        runner.call("GET", "/connections")


def test_the_run_names_each_change_and_no_secret(team, git):
    assert 'Made the Connection "as_code".' in team.first_run.output
    secrets = {"object": SECRET, "theirs": PASSWORD, "token": TOKEN, "uri": "p%40ss", "key": git.key.splitlines()[2]}
    assert found_in(team.first_run.output, secrets) == set()
    assert found_in(hosts.host("control1").check_output("journalctl"), secrets) == set()


def test_a_second_run_changes_nothing(team):
    assert team.deploy().succeeds().changed == set()


def test_it_removes_only_what_it_made_and_restarts_nothing(team, airflow):
    airflow.put("variables", {"key": "by_hand", "value": "theirs"})
    airflow.put("variables", {"key": "as_code", "value": "edited"})
    running = hosts.running("control1", "worker1")
    team.set(airflow_variables={"as_code": "again", "by_hand": "ours"}, airflow_pools=None)
    team.deploy().fails('The Variable "by_hand" exists, and was not made from code', "airflow_force")
    assert airflow.call("GET", "/variables/as_code")["value"] == "edited"

    team.set(airflow_variables={"as_code": "again"}, airflow_users=None, airflow_roles=None)
    assert 'Removed the user "runner".' in team.deploy().succeeds().output
    left = {it["key"]: it["value"] for it in airflow.call("GET", "/variables")["variables"]}
    assert left == {"as_code": "again", "by_hand": "theirs"}
    assert "sales" not in {pool["name"] for pool in airflow.call("GET", "/pools")["pools"]}
    with pytest.raises(requests.HTTPError, match="401"):
        Airflow(airflow.url, SECRET, airflow.ca_file, "runner")
    assert hosts.running("control1", "worker1") == running
    airflow.call("DELETE", "/variables/by_hand")
