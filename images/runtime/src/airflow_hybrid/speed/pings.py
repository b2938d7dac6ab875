"""SQLAlchemy tests a connection before each use. One that was in use a moment ago needs no test."""

import time
from typing import Any

RECENT = 0.5


def install(_: str) -> None:
    from sqlalchemy import event
    from sqlalchemy.engine.default import DefaultDialect
    from sqlalchemy.pool import Pool

    returned: dict[int, float] = {}
    ping = DefaultDialect._do_ping_w_event

    def unless_recent(self: Any, connection: Any) -> bool:
        return time.monotonic() < returned.get(id(connection), -RECENT) + RECENT or ping(self, connection)

    event.listen(Pool, "checkin", lambda connection, _: returned.update({id(connection): time.monotonic()}))
    event.listen(Pool, "close", lambda connection, _: returned.pop(id(connection), None))
    DefaultDialect._do_ping_w_event = unless_recent  # type: ignore[assignment]
