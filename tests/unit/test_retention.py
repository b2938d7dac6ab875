"""Every row here is older than the retention. tests/data has a real cluster."""

import json
import os
import time
import zlib

import pytest

from ansible_collections.airflow_hybrid.cluster.images.runtime.src.airflow_hybrid.logs import needed
from services import log_retention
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


def test_old_logs_stay_for_a_run_that_is_unfinished_or_has_just_ended(left, tmp_path):
    chunks = {
        run: tmp_path / f"dag_id=live/run_id={run}/task_id=t/@1.a-0-1" for run in ("waiting", "just ended", "done")
    }
    for chunk in chunks.values():
        chunk.parent.mkdir(parents=True)
        chunk.touch()
    for path in tmp_path.rglob("*"):
        os.utime(path, (0, 0))
    (recent := tmp_path / "dag_id=live/@2.a-0-1").touch()
    (lists := tmp_path / ".needed").mkdir()
    for name, content in {
        "@1": zlib.compress(json.dumps(left["logs"]).encode()),
        "@2": zlib.compress(b"[]"),
        "@3": b"?",
    }.items():
        (lists / name).write_bytes(content)

    log_retention.clean(tmp_path, time.time() - 60)
    assert {run for run, chunk in chunks.items() if chunk.exists()} == {"waiting", "just ended"}
    assert recent.exists()
    assert not (tmp_path / "dag_id=live/run_id=done").exists()


@pytest.mark.parametrize(
    ("template", "folder"),
    [
        ("team/{{ti.dag_id}}/{{ ti.run_id }}/{{ ti.task_id }}/{{ try_number }}.log", "team/etl/by%40hand/"),
        ("{{ ti.dag_id }}/{{ ti.task_id }}/{{ ts }}/{{ try_number }}.log", "etl/"),
        ("{{ ts }}/{{ ti.dag_id }}/{{ try_number }}.log", ""),
    ],
)
def test_a_template_of_the_teams_own_keeps_rather_too_much(template, folder):
    assert needed.folder(template, "etl", "by@hand") == folder
