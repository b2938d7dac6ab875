"""Finds the characters that Ansible made a value of, by the Origin that it tags most values with.

An Origin can be that of a template or of an overridden value. So characters count only if they give the same value.
"""

import ast
import re
import shlex
import warnings
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from functools import cache
from typing import Any

import yaml
from ansible import context
from ansible._internal._datatag._tags import Origin
from ansible.errors import AnsibleError
from ansible.parsing.yaml.loader import AnsibleLoader

from ..inventory.typed import Typed
from .action import plain

Position = tuple[int, int]


class Sources:
    def __init__(self, loader: Any) -> None:
        self._loader = loader
        self._texts = cache(self._read)
        self._nodes = cache(self._index)

    def typed(self, value: object, node: Any = None, beside: object = None) -> Typed | None:
        """A boolean has no Origin. It is found by its `node`, in the source of the key or list `beside` it."""
        if not _may_be_misread(value):
            return None
        if isinstance(value, bool):
            origin = Origin.get_tag(beside)
            words = [node.value] if origin and isinstance(node, yaml.ScalarNode) else []
            origin = origin.replace(line_num=node.start_mark.line + 1) if words else None
        else:
            origin = Origin.get_tag(value)
            words = [found.value for found in self._at(value, yaml.ScalarNode)]
        readings = [(word, _from_yaml(word)) for word in words]
        if origin and origin.path and origin.line_num and not origin.col_num:
            lines = "".join(self._texts(origin.path)).splitlines()
            readings = list(_from_ini("".join(lines[origin.line_num - 1 : origin.line_num]), beside))
        found = {
            word: read for word, read in readings if _may_be_misread(read) and repr(plain(read)) == repr(plain(value))
        }
        if len(found) > 1:
            raise ValueError(f"has a number that its line spells in two ways ({place(value)}). Put it in quotes.")
        return next((Typed(word, read, _place(origin)) for word, read in found.items()), None)

    def pairs(self, mapping: object) -> list[tuple[Any, Any]]:
        """The nodes of its own keys and values."""
        return next((node.value for node in self._at(mapping, yaml.MappingNode)), [])

    def has_twins(self, mapping: object) -> bool:
        """Whether Ansible took two of its keys for one, like 1.1 and 1.10."""
        words = {key.value for key, _ in self.pairs(mapping) if key.tag.endswith((":int", ":float", ":bool"))}
        return len(set(map(_from_yaml, words))) < len(words)

    def items(self, sequence: list[Any]) -> list[Any]:
        """A node, or None, for each item."""
        nodes = (node.value for node in self._at(sequence, yaml.SequenceNode) if len(node.value) == len(sequence))
        return next(nodes, [None] * len(sequence))

    def after(self, key: object) -> Any:
        """The node of this key's value, or None."""
        return next((value for name, value in self._at(key, tuple)), None)

    def _at(self, value: object, kind: type) -> list[Any]:
        if not ((origin := Origin.get_tag(value)) and origin.col_num):
            return []
        nodes = self._nodes(origin.path).get((origin.line_num - 1, origin.col_num - 1), [])
        return [node for node in nodes if isinstance(node, kind)]

    def _read(self, path: str | None) -> list[str]:
        if not path:
            return [plain(word) for word in context.CLIARGS.get("extra_vars", ()) if word.startswith("{")]
        try:
            return [plain(self._loader.get_text_file_contents(path))]
        except AnsibleError:
            return []

    def _index(self, path: str | None) -> dict[Position, list[Any]]:
        """Each node, and each pair of a key and its value, by where it begins."""
        index: dict[Position, list[Any]] = {}
        waiting, seen = [], set()
        for text in self._texts(path):
            with suppress(yaml.YAMLError, UnicodeError):
                waiting.append(yaml.compose(text, AnsibleLoader))
        while waiting:
            if (node := waiting.pop()) and node not in seen:
                seen.add(node)
                mark = (node[0] if isinstance(node, tuple) else node).start_mark
                index.setdefault((mark.line, mark.column), []).append(node)
                waiting += node if isinstance(node, tuple) else node.value if isinstance(node.value, list) else []
        return index


def place(value: object) -> str:
    return _place(Origin.get_tag(value))


def _place(origin: Any) -> str:
    return f"{origin.path}:{origin.line_num}" if origin and origin.path else "--extra-vars"


def _may_be_misread(value: object) -> bool:
    # An INI file's 012J is a complex number, which Ansible turns back into the text 12j.
    return (
        bool(re.fullmatch(r"[-+(0-9.e]+j\)?", value))
        if isinstance(value, str)
        else isinstance(value, int | float | date)
    )


@cache
def _from_yaml(word: str) -> object:
    with suppress(yaml.YAMLError, ValueError):
        return yaml.safe_load(word)
    return None


def _from_ini(line: str, name: object) -> Iterator[tuple[str, object]]:
    """Ansible takes each value for a Python literal if it can. A line holds one variable, or a host and its own."""
    words = [line]
    if not re.match(r"\s*\w+\s*=", line):
        with suppress(ValueError):
            words = shlex.split(line, comments=True)
    for word in [word for word in words if word.startswith(f"{name}=")] or words:
        source = word.partition("=")[2].strip()
        with suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source, mode="eval").body
            if not isinstance(whole := ast.literal_eval(tree), dict | list | tuple | set):
                yield re.sub(r"\s+#.*", "", source), str(whole) if isinstance(whole, complex) else whole
                continue
            signed = {node.operand for node in ast.walk(tree) if isinstance(node, ast.UnaryOp)}
            for node in ast.walk(tree):
                if isinstance(node, ast.Constant | ast.UnaryOp) and node not in signed:
                    yield str(ast.get_source_segment(source, node)), ast.literal_eval(node)
