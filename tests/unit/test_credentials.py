from datetime import timedelta

import pytest
from cryptography import x509
from cryptography.fernet import Fernet

from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.plan import credentials, topology
from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.refusal import PlanError
from tests.support.planning import NOW, parse


def complete(stored=None, now=NOW, **variables):
    asked = parse(**variables)
    return credentials.complete(stored, asked["cluster"], topology.offline(asked), now)


def test_secrets_are_made_once_and_differ_between_clusters():
    first = complete()
    assert complete(first) == first
    assert not set(first["passwords"].values()) & set(complete()["passwords"].values())


def test_a_given_value_wins_and_stays():
    given = complete(complete(), airflow_broker_password="mine")
    assert complete(given)["passwords"]["broker"] == "mine"


def test_a_new_fernet_key_keeps_the_old_one_for_reading():
    first, key = complete(), Fernet.generate_key().decode()
    assert complete(first, airflow_fernet_key=key)["fernet_keys"] == [key, *first["fernet_keys"]]


@pytest.mark.parametrize("change", [{"airflow_url": "https://new.example.com"}, {"now": NOW + timedelta(days=500)}])
def test_a_certificate_is_issued_again_by_the_same_ca(change):
    first = complete()
    later = complete(first, **change)
    assert later["certificates"]["control"] != first["certificates"]["control"]
    ca, leaf = (
        x509.load_pem_x509_certificate(pair["certificate"].encode())
        for pair in (first["ca"], later["certificates"]["control"])
    )
    leaf.verify_directly_issued_by(ca)


def test_a_newer_format_is_left_alone():
    with pytest.raises(PlanError, match="has format 2"):
        complete(complete() | {"format": 2})
