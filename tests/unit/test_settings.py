"""From settings.json to Airflow's options."""

import json
import os
from urllib.parse import unquote, urlsplit

from hypothesis import given
from hypothesis import strategies as st

from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.contract import settings
from tests.support.planning import Paper, parse

TEXT = st.text(st.characters(exclude_characters="\0\r\n", exclude_categories=["Cs"]), min_size=1, max_size=40)


def environment(component="scheduler", **variables):
    files = Paper().deploy(parse(**variables))["control"][component]["files"]
    return settings.environment(json.loads(files["settings.json"]), files.__getitem__)


@given(TEXT | st.just("$HOME/~%41"))
def test_any_password_survives_its_url(password):
    found = environment(
        airflow_database_password=password, airflow_broker_password=password, airflow_env={"TEXT": password}
    )
    for name in ("AIRFLOW__DATABASE__SQL_ALCHEMY_CONN", "AIRFLOW__CELERY__BROKER_URL"):
        # Airflow expands variables in every option.
        assert unquote(urlsplit(os.path.expandvars(found[name])).password) == password
    assert found["TEXT"] == password


def test_the_users_options_win_over_defaults_and_limits():
    found = environment(
        airflow_config={"core": {"parallelism": 7, "load_examples": True}},
        airflow_control_config={"core": {"parallelism": 8}},
    )
    assert (found["AIRFLOW__CORE__PARALLELISM"], found["AIRFLOW__CORE__LOAD_EXAMPLES"]) == ("8", "True")


def test_the_execution_api_follows_a_sub_path_on_the_internal_port():
    found = environment(airflow_url="https://example.com/team")
    assert found["AIRFLOW__CORE__EXECUTION_API_SERVER_URL"] == "https://control1:8443/team/execution/"


def test_the_users_bundles_keep_the_proof_dag():
    found = environment(
        "dag-processor", airflow_config={"dag_processor": {"dag_bundle_config_list": [{"name": "git"}]}}
    )
    bundles = json.loads(found["AIRFLOW__DAG_PROCESSOR__DAG_BUNDLE_CONFIG_LIST"])
    assert [bundle["name"] for bundle in bundles] == ["git", "airflow-hybrid"]
