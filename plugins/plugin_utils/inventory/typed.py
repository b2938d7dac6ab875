"""Values without quotes, of which Ansible made a number, a boolean or a date. Only a parser knows what was meant."""

import math
import re
from decimal import Decimal
from typing import Any, Self

# In these, a leading zero does mean octal.
MODES = {"mode", "defaultMode"}
# Kubernetes takes only text in these, and in all that they hold.
KUBERNETES_TEXT = re.compile(r"key|name|value|values|path|matchLabels|volumeAttributes|\w+(Name|Path)")


class Typed(str):
    """The characters that were typed."""

    read: Any
    """What Ansible made of them."""
    place: str

    def __new__(cls, characters: str, read: object, place: str) -> Self:
        self = super().__new__(cls, characters)
        self.read, self.place = read, place
        return self

    @property
    def is_exact(self) -> bool:
        """Whether nothing is lost by Ansible's reading."""
        if isinstance(self.read, bool):
            return self.lower() in {"true", "false"}
        return str(self.read) == self and (not isinstance(self.read, float) or math.isfinite(self.read))

    @property
    def is_decimal(self) -> bool:
        """Whether Ansible's number is the one that a person reads there."""
        shape = r"[-+]?(0|[1-9][0-9_]*)?(\.[0-9]*)?([eE][-+]?[0-9]+)?"
        return bool(re.fullmatch(shape, self)) and Decimal(self) == Decimal(str(self.read))


def read(value: object) -> object:
    return value.read if isinstance(value, Typed) else value


def amount(value: object) -> object:
    """For where a number is meant: Ansible's if it is right, and otherwise the characters."""
    return (value.read if value.is_decimal else str(value)) if isinstance(value, Typed) else value


def where(value: object) -> str:
    return f" ({value.place})" if isinstance(value, Typed) else ""


def data(value: object, *, kubernetes: bool = False) -> Any:
    """For JSON, where text, a number or a boolean may be meant. Raises ValueError as a parser does."""

    def convert(item: object, key: str, wants_text: bool) -> object:
        if isinstance(item, dict):
            return {
                str(name) if isinstance(name, Typed) else name: convert(
                    inner, name, wants_text or (kubernetes and _is_text_field(name, inner))
                )
                for name, inner in item.items()
            }
        if isinstance(item, list):
            return [convert(inner, key, wants_text) for inner in item]
        if not isinstance(item, Typed):
            return item
        if wants_text:
            return str(item)
        if (key in MODES and re.fullmatch("0o?[0-7]+", item)) or (kubernetes and isinstance(item.read, bool)):
            return item.read
        return _scalar(item)

    return convert(value, "", False)


def _is_text_field(name: object, content: object) -> bool:
    # An autoscaler's policy has a number for its `value`.
    counts = name == "value" and isinstance(content, Typed) and type(content.read) is int and content.is_exact
    return bool(KUBERNETES_TEXT.fullmatch(str(name))) and not counts


def _scalar(value: Typed) -> object:
    if not isinstance(value.read, int | float) or ":" in value:
        return str(value)
    if value.is_exact or (value.is_decimal and re.fullmatch(r"-?[0-9]{1,3}(_[0-9]{3})+|-?[0-9.]+[eE][-+]\d+", value)):
        return value.read
    plainly = "true or false" if isinstance(value.read, bool) else "the number plainly, like 15 or 1.5"
    raise ValueError(f"has a value that may or may not be text{where(value)}. Put it in quotes, or write {plainly}.")
