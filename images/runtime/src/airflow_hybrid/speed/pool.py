"""Under load the API server would log in to the database several times a second, for connections beyond its pool."""

from airflow import settings
from sqlalchemy import QueuePool


def install(_: str) -> None:
    for engine in (settings.get_engine(), getattr(settings.async_engine, "sync_engine", None)):
        if engine and isinstance(pool := engine.pool, QueuePool) and pool._max_overflow > 0:
            # The limit stays. The connection used last is used next, and so needs no test.
            pool._pool.maxsize, pool._max_overflow, pool._pool.use_lifo = pool.size() + pool._max_overflow, 0, True
            engine.dispose()
