"""What we lean on in Airflow and its libraries, held against the locked versions."""

import json

from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.inventory.options import RETIRED
from lab.machine import CHECKOUT
from tests.support.probing import printed


def test_the_private_methods_that_we_override_are_as_we_know_them(tmp_path):
    program = """
import inspect
from airflow.providers.celery.executors.celery_executor import CeleryExecutor as C
name = "_send_workloads_to_celery"
print(name, list(inspect.signature(getattr(C, name)).parameters), inspect.getsource(C).count(f"self.{name}("))
from aiomysql import Connection as M
name = "_request_authentication"
print(name, list(inspect.signature(getattr(M, name)).parameters), f"self.{name}(" in inspect.getsource(M._connect))
"""
    assert printed(program, tmp_path).splitlines()[-2:] == [
        "_send_workloads_to_celery ['self', 'workload_tuples_to_send'] 1",
        "_request_authentication ['self'] True",
    ]


def test_what_the_speed_hooks_lean_on_is_as_we_know_it(tmp_path):
    program = """
from inspect import getsource
from airflow.jobs.scheduler_job_runner import SchedulerJobRunner as S
from airflow.sdk.execution_time import comms, task_runner
from airflow.sdk.execution_time.supervisor import ActivitySubprocess as A
from airflow.sdk.api.client import Client
from celery.concurrency.asynpool import AsynPool
from sqlalchemy.pool.base import _ConnectionFairy
for owner, words in [
    (S._run_scheduler_loop, "time.sleep(min(self._scheduler_idle_sleep_time"),
    (S._run_scheduler_loop, "num_queued_tis = self._do_scheduling(session)"),
    (A._monitor_subprocess, "self._service_subprocess(max_wait_time=max_wait_time)"),
    (A.start, "proc._on_child_started("),
    (A.wait, "self.update_task_state_if_needed()"),
    (A.update_task_state_if_needed, "self._pending_terminal_state_msg"),
    (A._send_heartbeat_if_needed, "time.monotonic() - self._last_heartbeat_attempt"),
    (task_runner, "signal.signal(signal.SIGTERM, _on_term)"),
    (comms.CommsDecoder, "TypeAdapter(ToTask)"),
    (task_runner._serialize_rendered_fields, "TypeAdapter(JsonValue)"),
    (S._do_scheduling, "self._create_dagruns_for_dags(guard, session)"),
    (Client.__base__.__init__, "self._transport = self._init_transport("),
    (AsynPool._create_worker_process, "worker_before_create_process.send("),
    (_ConnectionFairy._checkout, "pool._dialect._do_ping_w_event("),
]:
    assert words in getsource(owner), words
from airflow_hybrid.speed import one_api_version
one_api_version.install("api-server")
from airflow.api_fastapi.execution_api.app import create_task_execution_api_app
app = create_task_execution_api_app()
app._cadwyn_initialize()
print(len(app.versions.versions))
"""
    assert printed(program, tmp_path).splitlines()[-1] == "1"


def test_what_a_failover_leans_on_is_as_we_know_it(tmp_path):
    program = """
from inspect import getsource
from airflow.api_fastapi.execution_api.routes import task_instances as routes
from airflow.jobs.scheduler_job_runner import SchedulerJobRunner as S
from airflow.jobs.triggerer_job_runner import TriggerRunnerSupervisor
from kombu.transport.redis import Channel
from redis import SSLConnection
for owner, words in [
    (routes.ti_update_state, "= _create_ti_state_update_query_and_update_state(\\n            ti_patch_payload="),
    (routes.ti_update_state, "session.rollback()"),
    (S._execute, "self._run_scheduler_loop()"),
    (S.adopt_or_reset_orphaned_tasks, "self._executor_to_workloads(tis_to_adopt_or_reset, session)"),
    (TriggerRunnerSupervisor.run, "self.run_once()"),
    (Channel._connparams, "self.connection_class_ssl"),
    (SSLConnection._connect, "super()._connect()"),
]:
    assert words in getsource(owner), words
print("known")
"""
    assert printed(program, tmp_path).splitlines()[-1] == "known"


def test_our_list_of_retired_options_is_airflows(tmp_path):
    said = printed((CHECKOUT / "tests/support/retired_options.py").read_text(), tmp_path)
    assert json.loads(said[said.rindex("{") :]) == RETIRED


def test_what_the_hooks_of_the_api_server_and_of_pods_lean_on_is_as_we_know_it(tmp_path):
    program = """
import pathlib, sys
from airflow_hybrid.speed import pod_imports
pod_imports.install("pod")
from airflow.sdk.bases.decorator import remove_task_decorator
assert not {"libcst", "rich", "tabulate"} & sys.modules.keys()
from airflow.sdk._shared.observability.metrics.metrics_registry import MetricsRegistry
assert MetricsRegistry().get("task.duration")
for _ in range(2):
    assert remove_task_decorator("@task.virtualenv\\ndef f(): pass", "@task.virtualenv") == "def f(): pass"

from airflow.api_fastapi.execution_api import app
source = "".join(file.read_text() for file in pathlib.Path(app.__file__).parent.rglob("*.py"))
# Each of these asks whether it is in the other pass, and then does nothing.
assert source.count("dependency_solver != ") == source.count("Depends(current_dependency_solver)") == 2

from airflow_hybrid.speed import direct, one_api_version
one_api_version.install("api-server")
direct.install("api-server")
from starlette.testclient import TestClient
with TestClient(application := app.create_task_execution_api_app()) as client:
    asked = [("/health", direct.API_VERSION), ("/health", "2025-04-11"), ("/variables/a", direct.API_VERSION)]
    answers = [client.get(path, headers={"airflow-api-version": it, "correlation-id": "7"}) for path, it in asked]
codes = [int(it.status_code) for it in answers]
print(type(application).__name__, codes, answers[0].headers["correlation-id"])
"""
    said = printed(program, tmp_path, AIRFLOW__API_AUTH__JWT_SECRET="x" * 64)
    assert said.splitlines()[-1] == "OneVersion [200, 404, 401] 7"
