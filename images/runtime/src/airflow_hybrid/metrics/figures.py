"""The figures of one scrape. docs/alerts.md lists them."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from ..contract import certificates, release, settings
from ..contract.settings import KUBERNETES, POD_QUEUE
from ..db import database
from ..process.gateway_client import UNAVAILABLE, Roster
from . import reports
from .reports import Report

CONTROL = ("scheduler", "dag-processor", "triggerer")
CERTIFICATES = {"ca.crt": "ca", "people.crt": "people", "server.pem": "api-server"}
UNFINISHED = (
    "SELECT state, queue, executor, count(*) FROM task_instance "
    "WHERE state IN ('scheduled', 'queued', 'running', 'deferred') GROUP BY state, queue, executor"
)


class Figure(NamedTuple):
    name: str
    value: float
    labels: dict[str, str]
    kind: str = "gauge"


def _ours(name: str, value: float, **labels: str) -> Figure:
    return Figure(f"airflow_hybrid_{name}", value, labels)


def gather() -> list[Figure]:
    figures = [
        _ours("certificate_expiry_timestamp_seconds", certificates.expiry(issued).timestamp(), certificate=name)
        for file, name in CERTIFICATES.items()
        if (path := settings.FOLDER / file).exists() and (issued := {"certificate": path.read_text()})
    ]
    try:
        with database.metadata() as connection:
            known = reports.recent(connection)
            figures += [*_tasks(connection), *_dags(connection), *_dump(connection)]
    except database.Error:
        return [*figures, _ours("database_up", 0)]
    fresh = [report for report in known if report.is_fresh]
    return [*figures, _ours("database_up", 1), *_hosts(fresh), *_workers(known), *_skew(known), *_redundancy(fresh)]


def _tasks(connection: Any) -> Iterator[Figure]:
    counts: Counter[tuple[str, str]] = Counter()
    for state, queue, executor, count in connection.execute(UNFINISHED):
        counts[state, POD_QUEUE if KUBERNETES in (executor or "") else queue or ""] += count
    for (state, queue), count in counts.items():
        yield _ours("tasks", count, state=state, queue=queue)


def _dags(connection: Any) -> Iterator[Figure]:
    yield _ours("import_errors", connection.execute("SELECT count(*) FROM import_error").fetchone()[0])
    repositories = settings.ours("git_dags") or {}
    refreshed = dict(connection.execute("SELECT name, last_refreshed FROM dag_bundle"))
    for name, repository in repositories.items():
        # MySQL gives no time zone, and the container's is UTC.
        last = refreshed[name].timestamp() if refreshed.get(name) else 0
        due = last + repository.get("refresh_interval", 60)
        yield _ours("repository_due_timestamp_seconds", due, repository=name)


def _dump(connection: Any) -> Iterator[Figure]:
    """The chart's database notes each of its dumps."""
    if settings.load().get("dumps"):
        yield _ours("backup_timestamp_seconds", float(database.notes(connection).get("dumped", 0)))


def _hosts(fresh: list[Report]) -> Iterator[Figure]:
    for name in CONTROL:
        yield _ours("components_up", sum(it.well for it in fresh if it.component == name), component=name)
    for host, disk in {report.host: report.disk for report in fresh}.items():
        yield _ours("disk_free_bytes", disk.free, host=host)
        yield _ours("disk_size_bytes", disk.size, host=host)
    for report in fresh:
        if report.backup is not None:
            yield _ours("backup_timestamp_seconds", report.backup, host=report.host)
        if report.archive is not None:
            yield _ours("archive_up", report.archive, host=report.host)
        for it in report.samples:
            yield Figure(it.name, it.value, it.labels | {"host": report.host, "component": report.component}, it.kind)


def _redundancy(fresh: list[Report]) -> Iterator[Figure]:
    if gateways := settings.load().get("gateways"):
        yield _ours("hosts_listed", len(gateways), group="control")
        yield _ours("hosts_up", sum(it.well for it in fresh if it.component == "scheduler"), group="control")
    if listed := settings.load()["database"].get("hosts"):
        members = next((report.members for report in reversed(fresh) if report.members), [])
        yield _ours("hosts_listed", len(listed), group="database")
        yield _ours("hosts_up", sum(it.well for it in members), group="database")
        for member in members:
            yield _ours("database_leader", member.leads, host=member.name)
            yield _ours("database_lag_bytes", member.lag, host=member.name)


def _workers(known: list[Report]) -> Iterator[Figure]:
    running = [report.worker for report in known if report.worker and report.is_fresh]
    serving = [it.worker for it in known if it.worker and it.is_fresh and it.well and it.worker.serving]
    for name in _wanted_workers():
        yield _ours("worker_up", any(worker.name == name for worker in serving), worker=name)
    for name in {worker.name for worker in running}:
        yield _ours("worker_slots", sum(it.concurrency for it in serving if it.name == name), worker=name)
        yield _ours("worker_slots_busy", sum(it.busy for it in running if it.name == name), worker=name)
    if settings.CELERY in settings.load()["executors"]:
        slots: Counter[str] = Counter()
        for worker in serving:
            slots.update(dict.fromkeys(worker.queues, worker.concurrency))
        yield from (_ours("queue_slots", count, queue=queue) for queue, count in slots.items())


def _wanted_workers() -> list[str]:
    """The chart names its sets. On hosts the roster does, so that scaling does not restart the API server."""
    if "workers" in settings.load():
        return list(settings.load()["workers"])
    try:
        roster = Roster("log-reader").read()
    except UNAVAILABLE:
        return []
    return [name for name, entry in roster["workers"].items() if entry["serve"] and not entry.get("idle")]


def _skew(known: list[Report]) -> Iterator[Figure]:
    """Whoever takes new work on another image than the API server's. A worker that only drains does not."""
    skewed: dict[tuple[str, str], bool] = {}
    for report in (it for it in known if it.image and it.is_fresh and (not it.worker or it.worker.serving)):
        place = report.host, report.component
        skewed[place] = skewed.get(place, False) or report.image != release.load()["id"]
    yield from (_ours("skew", it, host=host, component=component) for (host, component), it in skewed.items())
