"""Each task builds all the operators of its file, and half of that time goes into setting their attributes."""

from typing import Any

from airflow.sdk.bases.operator import BaseOperator

PREFIX = "_convert_"


class _Converted(dict[type, frozenset[str] | None]):
    """The attributes that each class converts, or None if it has a way of its own with them."""

    def __missing__(self, kind: type) -> frozenset[str] | None:
        own_way = sum("__setattr__" in vars(it) for it in kind.__mro__[:-1]) > 1 or hasattr(kind, "__getattr__")
        names = frozenset(it.removeprefix(PREFIX) for it in dir(kind) if it.startswith(PREFIX))
        return self.setdefault(kind, None if own_way else names)


def install(_: str) -> None:
    carefully, plainly, converted = BaseOperator.__setattr__, object.__setattr__, _Converted()

    def set_attribute(self: Any, key: str, value: Any) -> None:
        # Airflow notes an operator's arguments when BaseOperator.__init__ is done. Until then it only converts.
        if (names := converted[type(self)]) is None or key in names or self.__dict__.get("_BaseOperator__init_kwargs"):
            carefully(self, key, value)
        else:
            plainly(self, key, value)

    BaseOperator.__setattr__ = set_attribute
