"""Connections, Variables and pools, and what all kinds of object share."""

import json
from abc import ABC, abstractmethod
from typing import Any, ClassVar

from airflow.exceptions import AirflowException
from airflow.models.connection import Connection
from airflow.models.pool import Pool
from airflow.models.variable import Variable
from sqlalchemy import select

from ...contract.settings import Json


class Refusal(Exception):
    """With the rest of a sentence that begins with the object. It never holds a value."""


class Kind(ABC):
    title: ClassVar[str]
    model: ClassVar[Any]
    name_field: ClassVar[str]

    def __init__(self, session: Any) -> None:
        self.session = session

    def key(self, name: str) -> str:
        return name

    def rows(self) -> dict[str, Any]:
        found = self.session.scalars(select(self.model)).unique()
        return {self.key(getattr(row, self.name_field)): row for row in found}

    def new(self, name: str) -> Any:
        return self.model(**{self.name_field: name})

    @abstractmethod
    def apply(self, row: Any, fields: Any, memory: Json) -> bool:
        """Returns whether the row had to change. What is put in `memory` is there again at the next sync."""

    def delete(self, row: Any) -> None:
        self.session.delete(row)
        self.session.flush()


def assign(row: Any, values: Json) -> bool:
    """The UI saves a field that is left empty as empty text."""
    stale = {name: value for name, value in values.items() if (getattr(row, name) or "") != (value or "")}
    for name, value in stale.items():
        setattr(row, name, value)
    return bool(stale)


class Connections(Kind):
    title, model, name_field = "Connection", Connection, "conn_id"
    FIELDS = ("conn_type", "description", "host", "login", "password", "schema", "port", "extra")

    def apply(self, row: Any, fields: Any, memory: Json) -> bool:
        try:
            wanted = Connection(**({"uri": fields} if isinstance(fields, str) else fields))
        except (ValueError, AirflowException):
            wanted = None
        if not (wanted and wanted.conn_type):
            raise Refusal("needs either a valid URI, or a conn_type and an extra that is a JSON object.")
        return assign(row, {name: getattr(wanted, name) for name in self.FIELDS})


class Variables(Kind):
    title, model, name_field = "Variable", Variable, "key"

    def apply(self, row: Any, fields: Any, memory: Json) -> bool:
        text = fields if isinstance(fields, str) else json.dumps(fields, ensure_ascii=False)
        if stale := row.val != text:
            row.val = text
        return bool(stale)


class Pools(Kind):
    title, model, name_field = "pool", Pool, "pool"

    def new(self, name: str) -> Any:
        return Pool(pool=name, include_deferred=False)

    def apply(self, row: Any, fields: Any, memory: Json) -> bool:
        given = fields if isinstance(fields, dict) else {"slots": fields}
        return assign(row, {"description": None, "include_deferred": False} | given)
