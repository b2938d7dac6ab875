"""The proof run: one real task for each target, which must succeed and get its log into the store."""

import json
import time
import uuid
from dataclasses import dataclass
from typing import Any

from airflow.api.common.trigger_dag import trigger_dag
from airflow.models.dag import DagModel
from airflow.models.taskinstance import TaskInstance
from airflow.utils.helpers import log_filename_template_renderer
from airflow.utils.session import create_session
from airflow.utils.types import DagRunTriggeredByType
from sqlalchemy import func, select

from ..contract.proof import PROOF
from ..contract.settings import KUBERNETES, Json
from ..logs import store
from ..process.gateway_client import UNAVAILABLE
from . import parsed


@dataclass(frozen=True)
class Target:
    name: str
    queue: str | None = None
    """None for the default executor's own choice."""
    pod: bool = False
    hostnames: str | None = None
    """For a worker that already serves: a LIKE pattern for the host names that its tasks report."""
    slots: int = 0


def run(*, targets: list[Json], seconds: int) -> Json:
    if parsed.run(dags=[PROOF], seconds=seconds)["waiting"]:
        return {"problems": [f"The DAG processor has not loaded the DAG {PROOF}. Does a cluster policy refuse it?"]}
    verdicts: dict[str, tuple[bool, str]] = {}
    runs = {}
    for target in (Target(**fields) for fields in targets):
        if _is_full(target):
            verdicts[target.name] = _FULL
        else:
            runs[target] = _trigger(target)
    deadline = time.monotonic() + seconds
    while runs:
        time.sleep(0.5)
        for target, run_id in list(runs.items()):
            if verdict := _judge(target, run_id, late=time.monotonic() > deadline):
                verdicts[target.name] = verdict
                del runs[target]
    return {
        "proved": [f"{name}: {text}" for name, (well, text) in sorted(verdicts.items()) if well],
        "problems": [f"{name}: {text}" for name, (well, text) in sorted(verdicts.items()) if not well],
    }


_FULL = (True, "every slot is running a task")


def _is_full(target: Target) -> bool:
    """Running tasks are proof enough, and may take hours to free a slot."""
    if not target.slots:
        return False
    if target.pod:
        from . import pods

        if not pods.any_of_this_release():
            return False
    here = TaskInstance.executor == KUBERNETES if target.pod else TaskInstance.hostname.like(target.hostnames)
    with create_session() as session:
        running = select(func.count()).where(TaskInstance.state == "running", TaskInstance.dag_id != PROOF, here)
        return session.scalars(running).one() >= target.slots


def _trigger(target: Target) -> str:
    run_id = f"proof__{uuid.uuid4().hex[:12]}"
    # One transaction, so the scheduler never sees the task before it has its queue.
    with create_session() as session:
        session.get_one(DagModel, PROOF).is_paused = False
        trigger_dag(PROOF, run_id=run_id, triggered_by=DagRunTriggeredByType.CLI, note=target.name, session=session)
        task = _task(run_id, session)
        task.queue = target.queue or task.queue
        if target.pod:
            from . import pods

            task.executor, task.executor_config = KUBERNETES, {"pod_override": pods.smallest()}
    return run_id


def _task(run_id: str, session: Any) -> Any:
    return session.scalars(select(TaskInstance).filter_by(dag_id=PROOF, run_id=run_id)).one()


def _judge(target: Target, run_id: str, *, late: bool) -> tuple[bool, str] | None:
    """Whether the target is well and why, or None while that is open."""
    full = _is_full(target)
    with create_session() as session:
        task = _task(run_id, session)
        state = task.state
        if state == "success":
            log = _log(task)
            if "Proved on" in log:
                return True, f"ran a task on {task.hostname}"
            return (False, f"a task ran, but its log did not reach the log store. {log}") if late else None
        if state == "failed" and not late and not _log(task):
            return None  # The note on why is still on its way.
        if state != "failed" and not late and not (full and state != "running"):
            return None
        if state != "failed":
            task.set_state("skipped" if full else "failed", session=session)
            if full:
                return _FULL
        outcome = "failed" if state == "failed" else f"was still {state or 'not scheduled'} when its time ran out"
        return False, f"the proof task {outcome}. {_log(task)} {_hint(target, task)}".strip()


def _log(task: Any) -> str:
    try:
        streams = store.connect("log-reader").streams(log_filename_template_renderer()(ti=task))
        events = [json.loads(line) for stream in streams for line in stream]
    except UNAVAILABLE as error:
        return f"The log store gave: {error}"
    texts = [
        " ".join(
            [str(event.get("event")), *(f"{e['exc_type']}: {e['exc_value']}" for e in event.get("error_detail", []))]
        )
        for event in events
        if not str(event.get("event")).startswith("::")
    ]
    return f"Its log ends: {' | '.join(texts[-8:])}" if texts else ""


def _hint(target: Target, task: Any) -> str:
    """A task that dies before it has a log leaves its cause with Kubernetes or its worker."""
    if target.pod:
        from . import pods

        return pods.explain(PROOF, task.run_id)
    return "See the worker's own log: on a host, `journalctl -u 'airflow*'`."
