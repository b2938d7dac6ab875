"""Every row here is older than the retention. tests/data has a real cluster."""

import pytest

from tests.support.probing import probe

PARTS = ["run", "task of", "xcom of", "reschedule of", "audit of", "callback of", "deadline of", "event for"]
PARTS += ["version of", "job of"]


@pytest.fixture(scope="module")
def left(tmp_path_factory):
    return probe("history", tmp_path_factory.mktemp("retention"))


def gone(left, *names):
    return [name for name in names if not left[name]]


def test_an_unfinished_run_keeps_all_that_it_has(left):
    assert gone(left, *(f"{part} waiting" for part in PARTS), "trigger of waiting") == []
    assert gone(left, "run queued", "dag removed with a run") == []


def test_the_runs_that_an_unfinished_one_looks_back_at_stay(left):
    assert gone(left, "run previous", "run previous scheduled", "run last success", "run 0 of an open backfill") == []


def test_a_runs_age_counts_from_its_end(left):
    assert left["run just ended"]


def test_what_future_runs_need_stays(left):
    assert gone(left, "run newest scheduled", "newest version", "dag live", "dag unreachable") == []
    assert gone(left, "watcher", "trigger of a watcher", "queued event", "queue entry") == []
    assert left["event of a pending partition"]


def test_the_rest_goes(left):
    rest = [*(f"{part} done" for part in PARTS), "run failed", "run newest manual", "dag removed", "import error"]
    assert gone(left, *rest) == rest
