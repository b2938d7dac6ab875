"""The timeouts that must outlast a task or an outage together, because the shortest one kills the task.

All follow from the section [hybrid] of the configuration. The plan imports this module too.
"""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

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


def options(config: Options) -> Options:
    wanted = patience(config)
    derived: Options = {
        "workers": {
            "execution_api_retries": math.ceil(wanted.longest_outage / SHORTEST_WAIT) + 1,
            "execution_api_retry_wait_min": SHORTEST_WAIT,
            "execution_api_retry_wait_max": 2 * SHORTEST_WAIT,
            "execution_api_timeout": 30,
        }
    }
    for (section, name), seconds in _least(wanted).items():
        derived.setdefault(section, {})[name] = seconds
    # A task may wait for the longest one to free its slot. Our executors find lost tasks without this timeout.
    derived["scheduler"]["task_queued_timeout"] += wanted.longest_task
    return derived


def problems(config: Options) -> Iterator[str]:
    """Each option that would end a task sooner than [hybrid] promises."""
    wanted, derived = patience(config), options(config)
    promise = f"a task of {wanted.longest_task} s and an outage of {wanted.longest_outage} s"

    def number(section: str, name: str) -> float:
        try:
            return float((derived[section] | config.get(section, {}))[name])
        except (TypeError, ValueError):
            return 0

    for (section, name), least in _least(wanted).items():
        if number(section, name) < least:
            yield f"[{section}] {name} must be at least {least} to survive {promise}."
    wait = min(number("workers", f"execution_api_retry_wait_{end}") for end in ("min", "max"))
    if number("workers", "execution_api_retries") * wait < wanted.longest_outage:
        yield (
            "[workers] execution_api_retries times execution_api_retry_wait_min "
            f"must be at least {wanted.longest_outage} to survive {promise}."
        )
    if 0 < (days := int(config.get("hybrid", {}).get("retention_days", 0))) * 86400 <= wanted.longest_task:
        yield f"A retention of {days} days would delete a task of {wanted.longest_task} s while it runs."
