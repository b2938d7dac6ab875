"""What people type gives the clean result, or a message that names the cause."""

import pickle

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.inventory.typed import Typed
from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.inventory.variables import VARIABLES, near_miss
from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.refusal import PlanError
from tests.support.planning import parse


@pytest.mark.parametrize(
    ("name", "typed", "clean"),
    [
        ("airflow_worker_concurrency", " 4", 4),
        ("airflow_worker_queues", "default, gpu", ["gpu", "default"]),
        ("airflow_worker_state", "Drained", "drained"),
        ("airflow_worker_memory", "1.5 GB", "1536Mi"),
        ("airflow_broker_engine", "Redis", "redis"),
        ("airflow_force", "no", []),
        ("airflow_force", "Objects, database", ["database", "objects"]),
        ("airflow_url", "HTTPS://Airflow.Example.com:443/team/", "https://airflow.example.com/team"),
        ("airflow_requirements", "pandas>=2,<3", ["pandas>=2,<3"]),
        ("airflow_admin_password", "from a file\n", "from a file"),
        ("airflow_dags_dir", "../dags/", "/team/dags"),
        ("airflow_env", {"PORT": 80}, {"PORT": "80"}),
        ("airflow_config", {"Core": {"Parallelism": 9}}, {"core": {"parallelism": 9}}),
    ],
)
def test_a_loose_spelling_equals_the_clean_one(name, typed, clean):
    assert parse(**{name: typed}) == parse(**{name: clean})


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"airflow_worker_concurrency": "many"}, 'must be a whole number from 1 to 1024, and is "many"'),
        ({"airflow_worker_concurrency": True}, "must be a whole number"),
        ({"airflow_worker_concurrency": 0}, "must be from 1 to 1024"),
        ({"airflow_worker_queues": ["kubernetes"]}, "tasks of that queue run in pods"),
        ({"airflow_worker_queues": []}, "set airflow_worker_state to drained"),
        (
            {"airflow_env": {"COUNTRY": False}},
            "has COUNTRY, which must be text, and is true or false. Put it in quotes",
        ),
        ({"airflow_env": {"VERSION": 1.1}}, "Put it in quotes"),
        ({"airflow_env": ["A=1"]}, "must be a mapping"),
        ({"airflow_env": {"BIG": "x" * 200_000}}, "airflow_env is over 100000 bytes"),
        ({"airflow_config": {"parallelism": 3}}, "has the section parallelism, which must be a mapping"),
        ({"airflow_config": {"core": {"fernet_key": "x"}}}, "Set airflow_fernet_key"),
        ({"airflow_env": {"AIRFLOW__DATABASE__SQL_ALCHEMY_CONN_CMD": "x"}}, "It follows the group airflow_database"),
        ({"airflow_config": {"scheduler": {"dag_dir_list_interval": 9}}}, "now [dag_processor] refresh_interval"),
        ({"airflow_env": {"AIRFLOW__WEBSERVER__SECRET_KEY_CMD": "x"}}, "Airflow 2. Set airflow_secret_key"),
        ({"airflow_control_config": {"core": {"enable_xcom_pickling": True}}}, "It has no successor"),
        ({"airflow_config": {"core": {"executor": "CeleryKubernetesExecutor"}}}, 'queue="kubernetes" runs in a pod'),
        ({"airflow_config": {"core": {"executor": "SequentialExecutor"}}}, "set [core] parallelism to 1"),
        ({"airflow_url": "http://airflow.example.com"}, "like https://"),
        ({"airflow_url": "https://example.com/a;b{"}, "like https://"),
        ({"airflow_requirements": ["pandas = 2"]}, "must be a requirement"),
        ({"airflow_system_packages": ["jq;reboot"]}, "a Debian package name"),
        ({"airflow_image": "registry.example.com/airflow:latest"}, "REPOSITORY@sha256:DIGEST"),
        ({"airflow_kubernetes_workers": {"a": {}}}, "Set airflow_kubeconfig"),
        (
            {"airflow_kubernetes_workers": [{"name": "a", "replica": 1}]},
            "has a, which has replica, and takes only replicas",
        ),
    ],
)
def test_a_bad_value_is_named(variables, message):
    with pytest.raises(PlanError) as refusal:
        parse(**variables)
    assert message in str(refusal.value)
    assert next(iter(variables)) in str(refusal.value)


@pytest.mark.parametrize("name", ["airflow_admin_password", "airflow_fernet_key", "airflow_package_index"])
@pytest.mark.parametrize("value", [987654321, "hunter987654321\nsecond", ["987654321"]])
def test_a_refused_secret_is_not_repeated(name, value):
    with pytest.raises(PlanError, match=name) as refusal:
        parse(**{name: value})
    assert "987654321" not in str(refusal.value)


def test_an_environment_for_some_hosts_is_not_spread_to_all():
    with pytest.raises(PlanError, match="airflow_env differs from its value on worker1"):
        parse({"worker1": {"airflow_env": {"TOKEN": "x"}}})


def test_an_option_in_the_environment_is_an_option():
    assert parse(airflow_env={"AIRFLOW__CORE__PARALLELISM": "9"}) == parse(
        airflow_config={"core": {"parallelism": "9"}}
    )


@pytest.mark.parametrize(
    "name",
    [
        "airflow_team",
        "airflow_uid",
        "airflow_home",
        "airflow_owner",
        "airflow_dev",
        "airflow_smtp_password",
        "airflow_user",
    ],
)
def test_the_users_own_variables_pass(name):
    assert parse(**{name: object()}) == parse()


@given(st.sampled_from(sorted(VARIABLES)), st.data())
def test_one_slip_of_the_keys_is_caught(name, data):
    at = data.draw(st.integers(0, len(name) - 2))
    dropped, doubled = name[:at] + name[at + 1 :], name[:at] + name[at] + name[at:]
    swapped = name[:at] + name[at + 1] + name[at] + name[at + 2 :]
    assert {near_miss(typed) for typed in {dropped, doubled, swapped, name.upper()} - {name}} == {name}


TYPED = st.sampled_from(["010", "7", "1.10", "NO", "true", "12:30", "0x1F", "1_0", ".inf", "2024-01-02"]).map(
    lambda word: Typed(word, yaml.safe_load(word), "hosts.yml:1")
)
ANYTHING = st.recursive(
    TYPED | st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(TYPED | st.text() | st.integers() | st.just("name"), inner, max_size=3)
    ),
    max_leaves=6,
)


@pytest.mark.parametrize("name", VARIABLES)
@given(value=ANYTHING)
def test_any_value_is_taken_or_refused_by_name(name, value):
    try:
        parsed = parse(**{name: value})
    except PlanError as refusal:
        assert name in str(refusal)  # noqa: PT017
    else:
        assert b"Typed" not in pickle.dumps(parsed)
