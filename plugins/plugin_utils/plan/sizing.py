"""The arithmetic: what a worker can carry, and the database connections that follow the total."""

from typing import TypedDict

from ..contract import limits

# MiB. Two generations of a worker share one limit while the older drains.
WORKER_OVERHEAD = 768
SLOT_MEMORY = 256
NEIGHBOURS = {"control": 3072, "peers": 2560, "database": 1024, "broker": 256}

# Fixed, because a change would restart PostgreSQL. PgBouncer's pools grow within it.
MAX_CONNECTIONS = 200
RESERVED_CONNECTIONS = 15
# After a migration and the setting of a password, Airflow's own pools in that one process keep five.
MIGRATION_POOL = 10
# Far more than the control components open.
CLIENTS = 5000


class Connections(TypedDict):
    clients: int
    metadata_pool: int
    migration_pool: int
    reserved: int
    max_connections: int


def worker_memory(host_memory: int, groups: list[str]) -> int:
    left = host_memory - max(512, host_memory // 10) - sum(NEIGHBOURS.get(group, 0) for group in groups)
    # Rounded, since a host's total moves by a few MiB from one kernel to the next.
    return max(WORKER_OVERHEAD + SLOT_MEMORY, left // SLOT_MEMORY * SLOT_MEMORY)


def concurrency(cores: int, memory: int) -> int:
    return max(1, min(4 * cores, (memory - WORKER_OVERHEAD) // SLOT_MEMORY))


def connections(size: limits.Limits, peers: int = 0) -> Connections:
    """Each further scheduler keeps one session, to listen in."""
    return Connections(
        clients=CLIENTS,
        metadata_pool=min(20 + (size["slots"] + size["pods"]) // 8, 130 - peers),
        migration_pool=MIGRATION_POOL + peers,
        reserved=RESERVED_CONNECTIONS,
        max_connections=MAX_CONNECTIONS,
    )
