"""What a report may hold, and each sender's last one. Tasks can read a worker's login, so all is checked."""

import time
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, FiniteFloat

from ..contract.reporting import REPORT_EVERY
from ..db import database

TABLE = "airflow_hybrid_reports"
FRESH = 4 * REPORT_EVERY
KEPT = 3600

Word = Annotated[str, Field(max_length=128, pattern=r"^[^\x00]*$")]
Name = Annotated[str, Field(pattern=r"^[a-zA-Z_][a-zA-Z0-9_]*$")]


class Sample(BaseModel):
    name: Name
    kind: Literal["counter", "gauge"]
    labels: dict[Name, str]
    value: FiniteFloat


class Disk(BaseModel):
    free: int
    size: int


class Worker(BaseModel):
    name: Word
    generation: Word
    concurrency: int
    queues: list[str]
    serving: bool
    busy: int


class Member(BaseModel):
    name: Word
    leads: bool
    well: bool
    lag: int


class Report(BaseModel):
    host: Word
    component: Word
    well: bool
    disk: Disk
    image: Word | None = None
    worker: Worker | None = None
    backup: int | None = None
    """The time of the newest one."""
    archive: bool | None = None
    """Whether it is well, from the leader."""
    members: list[Member] = Field(default_factory=list)
    """The database's hosts, from one of them."""
    samples: list[Sample] = Field(default_factory=list)
    received: float = 0

    @property
    def is_fresh(self) -> bool:
        return time.time() - self.received < FRESH


def keep(report: Report) -> None:
    report.received = time.time()
    sender = f"{report.host} {report.component} {report.worker.generation if report.worker else ''}"
    with database.metadata() as connection:
        database.put(connection, TABLE, sender, report.model_dump_json())


def recent(connection: Any) -> list[Report]:
    """Oldest first. Those of senders that are long gone are deleted."""
    reports = []
    if database.has_table(connection, TABLE):
        for sender, text in connection.execute(f'SELECT "key", value FROM {TABLE}').fetchall():
            if time.time() - (report := Report.model_validate_json(text)).received < KEPT:
                reports.append(report)
            else:
                connection.execute(f'DELETE FROM {TABLE} WHERE "key" = %s', [sender])
    return sorted(reports, key=lambda report: report.received)
