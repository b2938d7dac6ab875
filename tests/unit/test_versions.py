"""Only a version that someone named migrates a database, and each version gets the options that it needs."""

import pytest

from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.contract import timeouts, versions
from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.fingerprint import fingerprint
from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.io import context

OLD, NEW = "airflow 3.3.2, fab 3.12.0", "airflow 3.4.1, fab 3.12.1"


@pytest.mark.parametrize(
    ("wanted", "present", "named", "words"),
    [
        (NEW, OLD, False, "nothing was migrated"),
        (NEW, OLD, True, ""),
        (NEW, None, False, ""),
        (OLD, OLD, False, ""),
        (OLD, NEW, True, "cannot go back"),
    ],
)
def test_a_database_moves_only_forward_and_only_when_told(wanted, present, named, words):
    refusal = versions.refusal(wanted, present, named=named)
    assert (words in refusal, bool(refusal)) == (True, bool(words))


def test_a_new_cluster_gets_the_newest_lock():
    assert not any(versions.is_older(context.NEWEST, lock.stem) for lock in (context.IMAGES / "locks").iterdir())


def test_the_services_image_is_still_what_its_tag_promises():
    """Other content needs another tag, which no user's repository has until the next bake. Say so in the changelog."""
    files = context.services().stages["services"]
    assert fingerprint({name: file.read_text() for name, file in files.items()}) == "51d53590c262"


@pytest.mark.parametrize("interval", [1, 5, 60])
def test_heartbeats_that_are_not_retried_outlast_the_outage(interval):
    config = {"hybrid": {"longest_outage": 900}, "workers": {"min_heartbeat_interval": interval}}
    assert 900 < timeouts.options(config, "3.4.1")["workers"]["max_failed_heartbeats"] * interval <= 900 + 3 * interval
    assert "max_failed_heartbeats" not in timeouts.options(config, "3.3.2")["workers"]


def test_too_few_heartbeats_are_refused_only_where_they_would_end_a_task():
    config = {"workers": {"max_failed_heartbeats": 30}}
    assert list(timeouts.problems(config, "3.3.2")) == []
    assert "max_failed_heartbeats must be at least 122" in next(timeouts.problems(config, "3.4.1"))
