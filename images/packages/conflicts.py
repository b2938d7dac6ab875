"""Finds the few requirements that a conflict is about, and says it in a few lines."""

import re
import textwrap
from collections.abc import Callable, Iterable

from packaging.utils import canonicalize_name

MOST_LINES = 6


def smallest(names: list[str], clash: Callable[[list[str]], bool], given: tuple[str, ...] = ()) -> list[str]:
    """Of names that clash, some that still do, and would not with any one left out. This is QuickXplain."""
    if len(names) <= 1:
        return names
    left, right = names[: len(names) // 2], names[len(names) // 2 :]
    for half in (left, right):
        if clash([*given, *half]):
            return smallest(half, clash, given)
    left = smallest(left, clash, (*given, *right))
    return left + smallest(right, clash, (*given, *left))


def named(names: Iterable[str], text: str) -> list[str]:
    words = {canonicalize_name(word.rstrip(".")) for word in re.findall(r"[A-Za-z0-9][\w.-]*", text)}
    return [name for name in names if name in words]


def reasons(said: str) -> list[str]:
    """uv's proof, without its frame, its lists of versions and the markers that are true of every image."""
    said = re.sub(r"\{[^{}]*\}", "", said.partition("cause:")[2] or said)
    said = re.sub(r"\n\s+[\w.\[\],-]+(==|<|>|!=)\S*(?=\n)", "", said)
    said = re.sub(r",? we can conclude that your requirements are unsatisfiable", ", this cannot be", said)
    said = said.replace("you require", "the image would need")
    lines = (line.strip() for line in said.splitlines())
    return [line for line in lines if line and not re.match("hint: (While the active|The resolution failed)", line)]


def brief(said: str) -> list[str]:
    lines = reasons(said)
    if len(lines) > MOST_LINES:
        lines = [*lines[:2], "...", *lines[3 - MOST_LINES :]]
    return [f"  {textwrap.shorten(line, 390, placeholder=' ...')}" for line in lines]
