import asyncio
import json
import multiprocessing
import os

import numpy.random
import pytest

from ansible_collections.airflow_hybrid.cluster.images.runtime.src.airflow_hybrid import speed
from ansible_collections.airflow_hybrid.cluster.images.runtime.src.airflow_hybrid.speed import preload, wake
from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.contract import speed_hooks
from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.refusal import PlanError
from tests.support.planning import parse


def hooks_on(**variables):
    config = json.loads(json.dumps(parse(**variables)["cluster"]["config"]))
    return {hook for hook in speed_hooks.HOOKS if speed_hooks.is_on(config, hook)}


def test_each_hook_can_be_switched_off():
    assert hooks_on() == set(speed_hooks.HOOKS)
    assert hooks_on(airflow_speed_hooks_off="Wake, pace") == set(speed_hooks.HOOKS) - {"wake", "pace"}
    assert hooks_on(airflow_speed_hooks_off=["all"]) == set()


@pytest.mark.parametrize(
    ("variables", "words"),
    [({"airflow_speed_hooks_off": "awake"}, "or wake or"), ({"airflow_preload": "scikit-learn"}, "a module's name")],
)
def test_a_wrong_name_is_refused(variables, words):
    with pytest.raises(PlanError, match=words):
        parse(**variables)


def test_an_untested_airflow_runs_without_hooks(monkeypatch, capsys):
    monkeypatch.setattr(speed.versions, "installed", lambda: "3.30.0")
    speed.install({}, "worker")
    assert "have not been tested with Airflow 3.30.0" in capsys.readouterr().err


def draw(_):
    preload.reseed()
    return os.getpid(), numpy.random.random()


def test_forks_draw_different_numbers_from_a_preloaded_numpy():
    with multiprocessing.get_context("fork").Pool(1, maxtasksperchild=1) as pool:
        (one, first), (other, second) = pool.map(draw, range(2), chunksize=1)
    assert one != other
    assert first != second


@pytest.mark.parametrize(
    ("method", "path", "status", "wakes"),
    [
        ("PATCH", "/team/execution/task-instances/1/state", 204, True),
        ("POST", "/api/v2/dags/a/dagRuns", 200, True),
        ("POST", "/api/v2/dags/a/dagRuns", 401, False),
        ("GET", "/api/v2/dags", 200, False),
        ("PUT", "/execution/task-instances/1/heartbeat", 204, False),
    ],
)
def test_only_a_change_that_was_accepted_wakes_the_scheduler(monkeypatch, method, path, status, wakes):
    async def app(_scope, _receive, send):
        await send({"type": "http.response.start", "status": status})

    async def keep(message):
        sent.append(message["status"])

    monkeypatch.setattr(wake.Announce, "_announce", lambda _: None)
    middleware, sent = wake.Announce(app), []
    asyncio.run(middleware({"method": method, "path": path}, None, keep))
    assert (sent, middleware._news.is_set()) == ([status], wakes)
