"""The timeouts that must outlast a task or an outage together, because the shortest one kills the task.

All follow from the section [hybrid] of the configuration.
"""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

from .versions import is_older

Options = dict[str, dict[str, Any]]

SHORTEST_WAIT = 5
LONGEST_POSSIBLE_TASK = 20 * 24 * 3600


class Patience(NamedTuple):
    """In seconds."""

    longest_task: int = 7 * 24 * 3600
    longest_outage: int = 600
    pod_pending_timeout: int = 900


def patience(config: Options) -> Patience:
    return Patience(
        **{name: int(value) for name, value in config.get("hybrid", {}).items() if name in Patience._fields}
    )


def _least(wanted: Patience) -> dict[tuple[str, str], int]:
    silence = wanted.longest_outage + 60
    return {
        ("scheduler", "task_instance_heartbeat_timeout"): silence,
        # A running task's token is renewed only in the last fifth of its life.
        ("execution_api", "jwt_expiration_time"): 5 * silence,
        # This is also the life of a queued task's token.
        ("scheduler", "task_queued_timeout"): silence + wanted.pod_pending_timeout,
        # Redis delivers a task again after this time, even while it runs.
        ("celery_broker_transport_options", "visibility_timeout"): wanted.longest_task,
    }


def _heartbeats(config: Options, airflow: str | None) -> int | None:
    """How many may fail in an outage. Before Airflow 3.4 a single one outlasts it, by its retries."""
    if not airflow or is_older(airflow, "3.4"):
        return None
    interval = max(1, _number(config.get("workers", {}).get("min_heartbeat_interval", SHORTEST_WAIT)))
    return math.ceil(patience(config).longest_outage / interval) + 2


def _number(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError):
        return 0


def options(config: Options, airflow: str | None = None) -> Options:
    """`airflow` is its version, which the plan does not know."""
    wanted = patience(config)
    derived: Options = {
        "workers": {
            "execution_api_retries": math.ceil(wanted.longest_outage / SHORTEST_WAIT) + 1,
            "execution_api_retry_wait_min": SHORTEST_WAIT,
            "execution_api_retry_wait_max": 2 * SHORTEST_WAIT,
            "execution_api_timeout": 30,
        }
    }
    if heartbeats := _heartbeats(config, airflow):
        derived["workers"]["max_failed_heartbeats"] = heartbeats
    for (section, name), seconds in _least(wanted).items():
        derived.setdefault(section, {})[name] = seconds
    # A task may wait for the longest one to free its slot. Our executors find lost tasks without this timeout.
    derived["scheduler"]["task_queued_timeout"] += wanted.longest_task
    return derived


def problems(config: Options, airflow: str | None = None) -> Iterator[str]:
    """Each option that would end a task sooner than [hybrid] promises."""
    wanted, derived = patience(config), options(config, airflow)
    promise = f"a task of {wanted.longest_task} s and an outage of {wanted.longest_outage} s"

    def number(section: str, name: str) -> float:
        return _number((derived[section] | config.get(section, {}))[name])

    leasts = _least(wanted)
    if heartbeats := _heartbeats(config, airflow):
        leasts["workers", "max_failed_heartbeats"] = heartbeats
    for (section, name), least in leasts.items():
        if number(section, name) < least:
            yield f"[{section}] {name} must be at least {least} to survive {promise}."
    wait = min(number("workers", f"execution_api_retry_wait_{end}") for end in ("min", "max"))
    if number("workers", "execution_api_retries") * wait < wanted.longest_outage:
        yield (
            "[workers] execution_api_retries times execution_api_retry_wait_min "
            f"must be at least {wanted.longest_outage} to survive {promise}."
        )
