"""The arithmetic: what a worker can carry, and every limit that must follow the total."""

from typing import TypedDict

# MiB. Two generations of a worker share one limit while the older drains.
WORKER_OVERHEAD = 768
SLOT_MEMORY = 256
NEIGHBOURS = {"control": 3072, "database": 1024, "broker": 256}

# Fixed, because a change would restart PostgreSQL. PgBouncer's pools grow within it.
MAX_CONNECTIONS = 200
RESERVED_CONNECTIONS = 15
MIGRATION_POOL = 5


class Limits(TypedDict):
    slots: int
    pods: int
    default_pool: int
    parallelism: int
    max_active_tasks_per_dag: int
    sql_alchemy_pool_size: int


class Connections(TypedDict):
    clients: int
    metadata_pool: int
    results_pool: int
    migration_pool: int
    reserved: int
    max_connections: int


def worker_memory(host_memory: int, groups: list[str]) -> int:
    left = host_memory - max(512, host_memory // 10) - sum(NEIGHBOURS.get(group, 0) for group in groups)
    # Rounded, since a host's total moves by a few MiB from one kernel to the next.
    return max(WORKER_OVERHEAD + SLOT_MEMORY, left // SLOT_MEMORY * SLOT_MEMORY)


def concurrency(cores: int, memory: int) -> int:
    return max(1, min(4 * cores, (memory - WORKER_OVERHEAD) // SLOT_MEMORY))


def limits(slots: int, pods: int) -> Limits:
    # Queued tasks count against these limits too, so each leaves room for as many to wait as to run.
    default_pool = max(128, 2 * (slots + pods))
    return Limits(
        slots=slots,
        pods=pods,
        default_pool=default_pool,
        # Above the default pool, so that a full one holds up neither other pools nor the proof run.
        parallelism=2 * default_pool,
        max_active_tasks_per_dag=max(16, slots + pods),
        sql_alchemy_pool_size=min(5 + (slots + pods) // 128 * 5, 30),
    )


def connections(size: Limits) -> Connections:
    return Connections(
        # One for each slot of up to three generations, and room for the control components.
        clients=1000 + 3 * size["slots"],
        metadata_pool=min(20 + (size["slots"] + size["pods"]) // 8, 130),
        results_pool=min(5 + size["slots"] // 16, 50),
        migration_pool=MIGRATION_POOL,
        reserved=RESERVED_CONNECTIONS,
        max_connections=MAX_CONNECTIONS,
    )
