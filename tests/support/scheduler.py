"""A pytest plugin: Airflow's own scheduler with our executors, on SQLite, a broker in memory and a mock of Kubernetes.

It configures Airflow for the whole process, in the home folder that tests/unit/test_executors.py makes for it.
"""

import gc
import json
import os
import time
import uuid
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from tests.support.mock_kubernetes import RUNNING, MockKubernetes, report

HOME = Path.home()
PENDING_TIMEOUT = 900
SETTINGS = {
    "format": 1,
    "image": "airflow@sha256:0",
    "config": {"hybrid": {"pod_pending_timeout": PENDING_TIMEOUT}},
    "kubernetes": {"namespace": "tasks", "service_account": "ours-task", "secret": "settings", "memory_limit": "2Gi"},
}
OPTIONS = {
    "core": {
        "executor": "CeleryExecutor:airflow_hybrid.celery.executor.CeleryExecutor,"
        "KubernetesExecutor:airflow_hybrid.pods.executor.KubernetesExecutor",
        "dags_folder": Path(__file__).with_name("scheduler_dags.py"),
        "load_examples": False,
        "dags_are_paused_at_creation": False,
        "max_active_tasks_per_dag": 32,
        "hostname_callable": "socket.gethostname",
    },
    "database": {"sql_alchemy_conn": f"sqlite:///{HOME}/airflow.db"},
    "logging": {"logging_level": "WARNING"},
    "api_auth": {"jwt_secret": "x" * 64},
    "scheduler": {"scheduler_idle_sleep_time": 0, "use_job_schedule": False, "max_tis_per_query": 32},
    "celery": {
        "celery_config_options": "airflow_hybrid.celery.config.CONFIG",
        "broker_url": "memory://",
        "result_backend": "disabled",
        "sync_parallelism": 1,
    },
    "kubernetes_executor": {
        "namespace": "tasks",
        "in_cluster": False,
        "config_file": HOME / "kubeconfig",
        "worker_pods_creation_batch_size": 16,
        "delete_worker_pods_on_failure": True,
    },
}


class Clock:
    """Stands in for time.monotonic, so that a test can skip a wait. It crawls, so a busy machine skips none."""

    def __init__(self):
        self.real, self.skipped = time.monotonic, 0

    def __call__(self):
        return self.real() / 100 + self.skipped


def pytest_configure():
    time.monotonic = Clock()
    from airflow_hybrid.contract import release, settings

    settings.FOLDER = HOME
    (HOME / "settings.json").write_text(json.dumps(SETTINGS))
    release.FILE = HOME / "release.json"
    release.FILE.write_text(json.dumps({"extra_images": {}}))
    for section, options in OPTIONS.items():
        os.environ.update({settings.variable_name(section, name): str(value) for name, value in options.items()})


@pytest.fixture(scope="session")
def _installed():
    from airflow import settings
    from airflow.dag_processing.bundles.manager import DagBundlesManager
    from airflow.dag_processing.dagbag import DagBag, sync_bag_to_db
    from airflow.utils import db
    from sqlalchemy import event

    event.listen(settings.engine, "connect", lambda connection, _: connection.execute("PRAGMA synchronous = OFF"))
    db.initdb()
    DagBundlesManager().sync_bundles_to_db()
    dags = DagBag(OPTIONS["core"]["dags_folder"], bundle_path=Path(__file__).parent, bundle_name="dags-folder")
    assert not dags.import_errors
    sync_bag_to_db(dags, "dags-folder", None)
    gc.freeze()
    server = MockKubernetes()
    (HOME / "kubeconfig").write_text(json.dumps(server.kubeconfig()))
    return server


@pytest.fixture
def kubernetes(_installed):
    _installed.reset()
    return _installed


@pytest.fixture
def scheduler(kubernetes, monkeypatch):
    from airflow.utils.session import create_session
    from airflow_hybrid.pods.api_thread import ApiThread
    from sqlalchemy import text

    with create_session() as session:
        for table in ("deadline", "callback", "task_instance", "dag_run"):
            session.execute(text(f"DELETE FROM {table}"))
    scheduler = Scheduler(kubernetes)
    # The API thread makes its rounds when the scheduler does, so that no test waits.
    monkeypatch.setattr(ApiThread, "start", lambda _: None)
    monkeypatch.setattr("airflow_hybrid.logs.spool.add_note", lambda log, text: scheduler.notes.append((log, text)))
    scheduler.start()
    scheduler.take_messages()
    return scheduler


class Scheduler:
    def __init__(self, kubernetes):
        self.kubernetes, self.notes, self.job = kubernetes, [], None

    def start(self):
        """The one before it, if any, has died."""
        from airflow.executors.executor_loader import ExecutorLoader
        from airflow.jobs.job import Job
        from airflow.jobs.scheduler_job_runner import SchedulerJobRunner

        if self.job:
            self.change(Job, Job.id == self.job.id, state="failed")
        self.job, executors = Job(), ExecutorLoader.init_executors()
        self.workers, self.pods = executors
        self.runner = SchedulerJobRunner(self.job, num_runs=1, executors=executors)
        self.job.prepare_for_execution()
        for executor in executors:
            executor.job_id = self.job.id
            executor.start()

    def loop(self, times=1, *, after=0):
        time.monotonic.skipped += after
        for _ in range(times):
            self.pods._api.round()
            self.runner._run_scheduler_loop()

    def trigger(self, dag_id, *, config=None):
        """Returns when the run's first tasks have been handed over. `config` is their executor_config."""
        from airflow.api.common.trigger_dag import trigger_dag
        from airflow.models import TaskInstance
        from airflow.utils.types import DagRunTriggeredByType

        # SQLite's clock has whole seconds, so a run that is due now would wait for the next one.
        run_id, due = uuid.uuid4().hex, datetime.now(UTC) - timedelta(seconds=2)
        trigger_dag(dag_id, run_id=run_id, run_after=due, triggered_by=DagRunTriggeredByType.TEST)
        if config:
            self.change(TaskInstance, TaskInstance.run_id == run_id, executor_config=config)
        self.loop(2)
        return run_id

    def rows(self, model, **where):
        from airflow.utils.session import create_session
        from sqlalchemy import select

        with create_session() as session:
            return session.scalars(select(model).filter_by(**where)).unique().all()

    def change(self, model, *where, **values):
        from airflow.utils.session import create_session
        from sqlalchemy import update

        with create_session() as session:
            session.execute(update(model).where(*where).values(values))

    def task(self, run_id):
        from airflow.models import TaskInstance

        (task,) = self.rows(TaskInstance, run_id=run_id)
        return task

    def set_state(self, run_id, state):
        """As the API server does when the task reports."""
        from airflow.models import TaskInstance

        self.change(TaskInstance, TaskInstance.run_id == run_id, state=state)

    def running_pod(self):
        run_id = self.trigger("in_pod")
        report(pod := self.kubernetes.pod_of(run_id), "Running", {"base": RUNNING})
        self.set_state(run_id, "running")
        self.loop()
        return run_id, pod

    def log(self, run_id):
        return "\n".join(text for log, text in self.notes if run_id in log)

    def take_messages(self):
        """Empties the broker's queue."""
        with self.workers.celery_app.connection_for_write() as broker:
            channel = broker.channel()
            messages = list(iter(lambda: channel.basic_get("default", no_ack=True), None))
        return [json.loads(message.decode()[0][0]) for message in messages]
