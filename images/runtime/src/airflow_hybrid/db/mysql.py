"""A connection to MySQL with the errors and the few methods of psycopg's that this package uses."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Self

import psycopg
import pymysql

from ..contract import settings
from ..contract.settings import Json


class Connection:
    def __init__(self, service: Json, password: str) -> None:
        ca = settings.trust(service)
        with _as_unavailable():
            self._link = pymysql.connect(
                **{name: service[name] for name in ("host", "port", "user")},
                password=password.encode(),
                database=service["name"],
                ssl={"ca": ca} if ca else None,
                autocommit=True,
                init_command="SET sql_mode = 'ANSI_QUOTES,STRICT_ALL_TABLES'",
            )

    def execute(self, statement: str, parameters: Sequence[object] | None = None) -> Any:
        with _as_unavailable():
            (cursor := self._link.cursor()).execute(statement, parameters)
        return cursor

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """After an error, closing the connection takes it back."""
        self.execute("BEGIN")
        yield
        self.execute("COMMIT")

    def close(self) -> None:
        self._link.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


@contextmanager
def _as_unavailable() -> Iterator[None]:
    try:
        yield
    except pymysql.Error as error:
        raise psycopg.OperationalError(error.args[-1]) from None
