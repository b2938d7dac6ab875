"""Users, roles, Connections, Variables and pools as code. One transaction makes the database match.

The note `objects` has the row id of each one that was made here. Any other belongs to people, and is never touched.
"""

import json
from collections.abc import Iterator

from airflow.utils.session import create_session
from sqlalchemy import column, select, table, update
from sqlalchemy.exc import DBAPIError

from ...contract.settings import Json
from .. import database
from .kinds import Connections, Kind, Pools, Refusal, Variables

NOTES = table("airflow_hybrid", column("key"), column("value"))
OURS = NOTES.c.key == "objects"


def sync(wanted: Json, *, take_over: bool, remove: bool, dry: bool) -> Json:
    """Returns the `changes`, the `problems`, and whether something is `left` to remove."""
    with database.metadata() as connection:
        if "objects" not in database.notes(connection):
            if not any(wanted.values()):
                return {"changes": [], "problems": [], "left": False}
            database.note(connection, "objects", "{}")
    changes: list[str] = []
    problems: list[str] = []
    with create_session() as session:
        made = json.loads(session.scalar(select(NOTES.c.value).where(OURS).with_for_update()))
        kinds = _kinds({name for name in wanted | made if wanted.get(name) or made.get(name)})
        try:
            for name, kind in kinds.items():
                changes += _converge(
                    kind(session), wanted.get(name, {}), made.setdefault(name, {}), take_over, problems
                )
            for name, kind in reversed(kinds.items()) if remove else ():
                changes += _remove(kind(session), wanted.get(name, {}), made[name])
            session.execute(update(NOTES).where(OURS).values(value=json.dumps(made)))
        except DBAPIError as error:
            # The whole error would list the statement's values.
            problems.append(f"The database refuses an object: {str(error.orig).splitlines()[0]}")
        if problems or dry:
            session.rollback()
    left = any(made.get(name, {}).keys() - wanted.get(name, {}).keys() for name in kinds)
    return {"changes": [] if problems else changes, "problems": problems, "left": left}


def _kinds(needed: set[str]) -> dict[str, type[Kind]]:
    kinds: dict[str, type[Kind]] = {"connections": Connections, "variables": Variables, "pools": Pools}
    if needed & {"roles", "users"}:
        from .people import Roles, Users

        kinds |= {"roles": Roles, "users": Users}
    return {name: kind for name, kind in kinds.items() if name in needed}


def _converge(kind: Kind, wanted: Json, made: Json, take_over: bool, problems: list[str]) -> Iterator[str]:
    rows = kind.rows()
    for name, fields in wanted.items():
        row, title = rows.get(kind.key(name)), f'the {kind.title} "{name}"'
        is_ours = row is not None and made.get(name, {}).get("id") == row.id
        memory = made[name] if is_ours else {}
        try:
            if row is not None and not (is_ours or take_over):
                raise Refusal("exists, and was not made from code. Delete or rename it, or take it over.")
            verb = "Made" if row is None else "Changed" if is_ours else "Took over"
            if kind.apply(row := row or kind.new(name), fields, memory) or not is_ours:
                kind.session.add(row)
                kind.session.flush()
                yield f"{verb} {title}."
            made[name] = memory | {"id": row.id}
        except Refusal as refusal:
            problems.append(f"T{title[1:]} {refusal}")


def _remove(kind: Kind, wanted: Json, made: Json) -> Iterator[str]:
    rows = kind.rows()
    for name in sorted(made.keys() - wanted.keys()):
        row, its_id = rows.get(kind.key(name)), made.pop(name)["id"]
        if row is not None and row.id == its_id:
            kind.delete(row)
            yield f'Removed the {kind.title} "{name}".'
