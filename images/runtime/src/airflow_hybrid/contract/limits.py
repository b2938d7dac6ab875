"""The limits that must follow the number of slots and pods."""

from typing import TypedDict


class Limits(TypedDict):
    slots: int
    pods: int
    default_pool: int
    parallelism: int
    max_active_tasks_per_dag: int
    sql_alchemy_pool_size: int


def limits(slots: int, pods: int, *, local: bool = False) -> Limits:
    # Queued tasks count against these limits too, so each leaves room for as many to wait as to run.
    default_pool = max(128, 2 * (slots + pods))
    return Limits(
        slots=slots,
        pods=pods,
        default_pool=default_pool,
        # LocalExecutor starts a process for each unit of parallelism, so there it is the real limit. Otherwise it is
        # above the default pool, so that a full one holds up neither other pools nor the proof run.
        parallelism=slots + pods if local else 2 * default_pool,
        max_active_tasks_per_dag=max(16, slots + pods),
        sql_alchemy_pool_size=min(5 + (slots + pods) // 128 * 5, 30),
    )
