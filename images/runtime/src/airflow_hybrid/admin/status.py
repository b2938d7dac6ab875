"""What only the database, the broker and Kubernetes know: tasks, import errors, consuming workers and pods."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta

from airflow.configuration import conf
from airflow.models.errors import ParseImportError
from airflow.models.taskinstance import TaskInstance
from airflow.utils.session import create_session
from sqlalchemy import func, or_, select

from ..contract import settings
from ..contract.settings import KUBERNETES, Json


def run() -> Json:
    present = settings.load()
    sources: dict[str, Callable[[], Json]] = {"queued": _queued, "silent": _silent, "import_errors": import_errors}
    if "celery" in present:
        sources["consumers"] = _consumers
    if "kubernetes" in present:
        from . import pods

        sources["pods"] = pods.phases
    status: Json = {"failures": {}}
    for name, source in sources.items():
        try:
            status[name] = source()
        except Exception as error:  # noqa: BLE001  One source that is down is a finding, and hides no other.
            status["failures"][name] = f"{type(error).__name__}: {error}".splitlines()[0]
    return status


def _queued() -> Json:
    on_worker = or_(TaskInstance.executor.is_(None), TaskInstance.executor != KUBERNETES)
    query = select(TaskInstance.queue, func.count()).where(TaskInstance.state == "queued", on_worker)
    with create_session() as session:
        return {str(queue): count for queue, count in session.execute(query.group_by(TaskInstance.queue))}


def _silent() -> Json:
    """How many tasks of each host are shown as running, and have missed a dozen heartbeats."""
    since = datetime.now(UTC) - timedelta(seconds=max(60, 12 * conf.getint("workers", "min_heartbeat_interval")))
    query = select(TaskInstance.hostname, func.count()).group_by(TaskInstance.hostname)
    silent = TaskInstance.state == "running", TaskInstance.last_heartbeat_at < since
    with create_session() as session:
        return {str(host): count for host, count in session.execute(query.where(*silent))}


def import_errors() -> Json:
    """The last line of each, by its file."""
    with create_session() as session:
        rows = session.execute(select(ParseImportError.filename, ParseImportError.stacktrace))
        return {str(file): (trace or "").strip().rpartition("\n")[2] for file, trace in rows}


def _consumers() -> Json:
    """For each Celery node (GENERATION@HOST), its queues and how many tasks it holds."""
    from airflow.providers.celery.executors.celery_executor_utils import app

    with app.connection_for_write() as connection:
        connection.ensure_connection(max_retries=1)
        inspect = app.control.inspect(timeout=2, connection=connection)
        queues, active = inspect.active_queues() or {}, inspect.active() or {}
    return {
        node: {"queues": sorted(queue["name"] for queue in served), "busy": len(active.get(node, []))}
        for node, served in queues.items()
    }
