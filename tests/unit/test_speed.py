import json
from types import SimpleNamespace

import pytest

from ansible_collections.airflow_hybrid.cluster.images.runtime.src.airflow_hybrid import speed
from ansible_collections.airflow_hybrid.cluster.images.runtime.src.airflow_hybrid.speed import pace
from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.contract import speed_hooks
from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.refusal import PlanError
from tests.support.planning import parse
from tests.support.probing import printed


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


FORKS = """
import multiprocessing, numpy.random
from airflow_hybrid.contract import settings
from airflow_hybrid.speed import preload
settings.load = lambda: {"config": {}}
preload.install("worker")
for _ in range(2):
    child = multiprocessing.get_context("fork").Process(target=lambda: print("drew", numpy.random.random()))
    child.start()
    child.join()
"""


def test_forks_draw_different_numbers_from_a_preloaded_numpy(tmp_path):
    assert len({line for line in printed(FORKS, tmp_path).splitlines() if line.startswith("drew")}) == 2


WAKES = """
import asyncio, json, pathlib
from airflow_hybrid.contract import settings
settings.FOLDER = pathlib.Path()
settings.load = lambda: {"config": {}, "url": "https://localhost"}
from airflow_hybrid.process.plugin import Plugin
from airflow_hybrid.speed.wake import Announce
Announce._announce = lambda _: None

def wakes(method, path, status):
    async def app(_scope, _receive, send):
        await send({"type": "http.response.start", "status": status})
    for entry in Plugin.fastapi_root_middlewares:
        app = entry["middleware"](app)
    asyncio.run(app({"type": "http", "method": method, "path": path}, None, lambda _: asyncio.sleep(0)))
    return isinstance(app, Announce) and app._news.is_set()
print(json.dumps([wakes(*request) for request in %r]))
"""
REQUESTS = {
    ("PATCH", "/team/execution/task-instances/1/state", 204): True,
    ("POST", "/api/v2/dags/a/dagRuns", 200): True,
    ("POST", "/api/v2/dags/a/dagRuns", 401): False,
    ("GET", "/api/v2/dags", 200): False,
    ("PUT", "/execution/task-instances/1/heartbeat", 204): False,
}


def test_only_a_change_that_was_accepted_wakes_the_scheduler(tmp_path):
    said = printed(WAKES % list(REQUESTS), tmp_path)
    assert json.loads(said.splitlines()[-1]) == list(REQUESTS.values())


def test_only_the_hooks_that_are_on_are_installed_and_only_where_they_apply(monkeypatch):
    installed = []
    monkeypatch.setattr(speed, "import_module", lambda name: SimpleNamespace(install=lambda _: installed.append(name)))
    speed.install({"hybrid": {"speed_hooks_off": ["pace"]}}, "scheduler")
    assert [name.rpartition(".")[2] for name in installed] == [
        "collector",
        "pings",
        "wake",
        "unchanged",
        "searches",
        "turns",
    ]


OPERATORS = """
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG
from airflow_hybrid.speed import operators

class Converts(BashOperator):
    def _convert_queue(self, queue):
        return queue.upper()

class Guards(BashOperator):
    pool = property(lambda self: self._pool, lambda self, pool: setattr(self, "_pool", pool + "!"))

class Watches:
    def __setattr__(self, key, value):
        super().__setattr__(key, "seen" if key == "doc" else value)

class Watched(BashOperator, Watches):
    pass

def build():
    with DAG("a", default_args={"retries": "3"}) as dag:
        first = BashOperator(task_id="first", bash_command="true", retry_delay=5)
        Converts(task_id="converts", bash_command="true").bash_command = first.output
        Watched(task_id="watched", bash_command=first.output).retry_delay = 7
        Guards(task_id="guards", bash_command="true")
        first.bash_command = "false"
        for kind in (BashOperator, Watched):
            kind.partial(task_id=f"mapped{kind.__name__}").expand(bash_command=["true"])
    unmapped = [it.unmap({"bash_command": "true"}) if it.is_mapped else it for it in dag.tasks]
    return [{key: str(value) for key, value in vars(it).items() if "group" not in key} for it in unmapped]

stock = re.sub("0x[0-9a-f]+", "", str(build()))
operators.install("worker")
assert re.sub("0x[0-9a-f]+", "", str(ours := build())) == stock
called = []
sys.setprofile(lambda frame, event, _: event == "call" and called.append(frame.f_code.co_name))
BashOperator(task_id="counted", bash_command="true")
sys.setprofile(None)
assert called.count("__setattr__") < 30
print(ours[0]["retry_delay"], ours[1]["queue"], ours[1]["upstream_task_ids"], ours[2]["doc"], ours[3]["_pool"])
"""


def test_operators_are_built_as_airflow_builds_them(tmp_path):
    said = printed("import re, sys" + OPERATORS, tmp_path)
    assert said.splitlines()[-1] == "0:00:05 DEFAULT {'first'} seen default_pool!"


@pytest.mark.parametrize(("backlogs", "rest"), [([0], 0), ([50, 50, 7], 0.4), ([50] * 5, 0.9)])
def test_the_scheduler_rests_only_while_tasks_wait_and_not_for_long(monkeypatch, backlogs, rest):
    slept = []
    monkeypatch.setattr(pace, "time", SimpleNamespace(monotonic=lambda: sum(slept), sleep=slept.append))
    monkeypatch.setattr(pace, "backlog", iter(backlogs).__next__)
    assert pace._rest(until=0.9) == bool(rest)
    assert sum(slept) == pytest.approx(rest)


POOL = """
from airflow import settings
from airflow_hybrid.speed import pool
pool.install("api-server")
taken = [settings.engine.connect() for _ in range(15)]
for connection in taken:
    last = connection.connection.dbapi_connection
    connection.close()
kept = settings.engine.pool
print(kept.checkedin(), kept._max_overflow, settings.engine.raw_connection().dbapi_connection is last)
"""


def test_the_pool_keeps_its_connections_within_the_same_limit(tmp_path):
    assert printed(POOL, tmp_path).splitlines()[-1] == "15 0 True"


INLINE = """
import threading
from airflow.api_fastapi.common.dagbag import DagBagDep
from airflow.api_fastapi.common.db.common import SessionDep
from airflow_hybrid.speed import inline
from anyio import to_thread
from fastapi import Depends, FastAPI
from pydantic import BaseModel
from starlette.testclient import TestClient

class Answer(BaseModel):
    in_a_thread: bool

def theirs():
    return "worker" in threading.current_thread().name

(app := FastAPI()).state.dag_bag = None
@app.get("/")
def route(session: SessionDep, bag: DagBagDep, in_a_thread: bool = Depends(theirs)) -> Answer:
    return Answer(in_a_thread=in_a_thread)

hops, run_sync = [], to_thread.run_sync
to_thread.run_sync = lambda *words, **named: hops.append(1) or run_sync(*words, **named)
def ask():
    hops.clear()
    return TestClient(app).get("/").json()["in_a_thread"], len(hops)
stock = ask()
inline.install("api-server")
print(stock, ask())
"""


def test_only_steps_that_never_wait_run_without_a_thread(tmp_path):
    assert printed(INLINE, tmp_path).splitlines()[-1] == "(True, 6) (True, 3)"


IN_A_POD = """
import sys
from airflow_hybrid.speed import pod_imports
pod_imports.install("pod")
from airflow.dag_processing import dagbag
open("one.py", "w").write('''
from airflow.sdk import DAG, task
with DAG("one"):
    task.bash(lambda: "true", task_id="task")()
''')
dag = dagbag.DagBag("one.py").dags["one"]
assert not pod_imports.LATER.keys() & sys.modules.keys()
holders = [name for name, it in sys.modules.copy().items() if pod_imports._Later in map(type, vars(it).values())]

from airflow.models import Connection, TaskInstance
assert Connection(conn_id="a", uri="http://b").host == "b" and TaskInstance.__tablename__
assert "cell" in dagbag.tabulate([["cell"]])
assert isinstance(dagbag.DagSerialization.from_dict(dagbag.DagSerialization.to_dict(dag)), dagbag.SerializedDAG)
print(*sorted(holders))
"""


def test_a_pod_parses_without_most_of_the_orm_and_a_task_can_still_use_it(tmp_path):
    assert printed(IN_A_POD, tmp_path).splitlines()[-1].split() == [
        "airflow.dag_processing.dagbag",
        "airflow.executors.workloads.connection_test",
        "airflow.executors.workloads.types",
    ]
