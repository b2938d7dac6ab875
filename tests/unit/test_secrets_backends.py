"""A secrets backend that fails in a task is never taken for one that has nothing."""

import pytest

from tests.support.probing import probe


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    backend = {"AIRFLOW__WORKERS__SECRETS_BACKEND": "secrets_backends.Vault"}
    return probe("secrets_backends", tmp_path_factory.mktemp("secrets"), **backend)


def test_only_a_variable_that_every_backend_lacks_gives_the_default(seen):
    assert seen["variable"] == {
        "down": "Unreadable",
        "down_but_stored": "from the database",
        "absent": "the default",
        "unsupported": "the default",
        "kept": "from the vault",
    }


@pytest.mark.parametrize("way", ["connection", "awaited"])
def test_only_a_connection_that_every_backend_lacks_is_not_found(seen, way):
    assert seen[way] == {
        "down": "Unreadable",
        "down_but_stored": "from the database",
        "absent": "AirflowNotFoundException",
        "unsupported": "AirflowNotFoundException",
    }
