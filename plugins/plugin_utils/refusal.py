"""How a run is refused."""

from collections.abc import Iterable


class PlanError(Exception):
    """The run must not go on. Each line says what is wrong, where, and what to do."""


def refuse(problems: Iterable[str]) -> None:
    if found := list(dict.fromkeys(problems)):
        raise PlanError("\n".join(found))
