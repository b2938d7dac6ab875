"""Renders one host's variables into built-in types, in which what had no quotes is Typed."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import date
from typing import Any

from ansible._internal._datatag._tags import Origin, VaultedValue
from ansible._internal._templating._access import NotifiableAccessContextBase
from ansible.errors import AnsibleValueOmittedError
from ansible.parsing.vault import EncryptedString, VaultHelper, is_encrypted_file
from ansible.template import is_trusted_as_template

from ..contract import Json, settings
from ..inventory.typed import Typed
from .action import plain
from .sources import Sources, place

REFERENCE = re.compile(r"\{\{\s*([A-Za-z_]\w*(?:\.\w+)*)\s*\}\}")


class _Uses(NotifiableAccessContextBase):  # type: ignore[misc]
    """Collects the values that a template reads."""

    _type_interest = frozenset({Origin, VaultedValue})

    def __init__(self) -> None:
        self.values: list[Any] = []

    def _notify(self, value: object) -> None:
        self.values.append(value)


class Reader:
    def __init__(self, templar: Any, variables: Json, sources: Sources) -> None:
        self._templar = templar.copy_with_new_env(available_variables=variables)
        self._variables, self._sources = variables, sources
        self._names = {name: name for name in variables}
        self._path: list[str] = []

    def read(self, name: str) -> Any:
        """Raises AnsibleError, or ValueError as a parser does."""
        with suppress(AnsibleValueOmittedError):
            return self._entry(self._variables, self._names[name])
        return None

    def _entry(self, mapping: Mapping[Any, Any], key: object) -> Any:
        return self._value(mapping[key], self._sources.after(key), key)

    def _value(self, value: Any, node: Any = None, beside: object = None) -> Any:
        if isinstance(value, Mapping):
            return dict(self._pairs(value))
        if isinstance(value, list):
            return list(self._items(value))
        if isinstance(value, EncryptedString) or VaultedValue.is_tagged_on(value):
            return settings.as_meant(plain(self._templar.template(value)))
        if isinstance(value, str) and is_trusted_as_template(value) and self._templar.is_template(value):
            return self._rendered(value)
        return self._sources.typed(value, node, beside) or plain(value)

    def _pairs(self, mapping: Mapping[Any, Any]) -> Iterator[tuple[Any, Any]]:
        if self._sources.has_twins(mapping):
            raise ValueError(f"has two names that Ansible takes for one ({place(mapping)}). Put them in quotes.")
        for key in mapping:
            name, node = self._value(key) if isinstance(key, int | float | date) else plain(key), None
            if isinstance(key, bool):
                nodes = self._sources.pairs(mapping)
                found = ((self._sources.typed(key, one, mapping), other) for one, other in nodes if not one.style)
                name, node = next((pair for pair in found if pair[0]), (key, None))
            with suppress(AnsibleValueOmittedError):
                yield name, self._value(mapping[key], node, mapping) if node else self._entry(mapping, key)

    def _items(self, items: list[Any]) -> Iterator[Any]:
        for item, node in zip(items, self._sources.items(items), strict=True):
            with suppress(AnsibleValueOmittedError):
                yield self._value(item, node, items)

    def _rendered(self, template: str) -> Any:
        # A boolean keeps its spelling only if it is fetched from where it was typed. A loop is left to Ansible.
        if (whole := REFERENCE.fullmatch(template)) and whole[1] not in self._path and (entry := self._find(whole[1])):
            self._path.append(whole[1])
            try:
                return self._entry(*entry)
            finally:
                self._path.pop()
        with _Uses() as uses:
            result = self._templar.template(template)
        vaulted = (used for used in uses.values if VaultedValue.is_tagged_on(used))
        if meant := {VaultedValue.get_tag(it).ciphertext: settings.as_meant(plain(it)) for it in vaulted if _ends(it)}:
            templar = self._templar.copy_with_new_env(available_variables=_with(meant, self._variables))
            result = templar.template(template)
        value = self._value(result)
        for lost in self._lost(template, uses.values, value):
            raise ValueError(
                f"has a template that uses a value which Ansible does not read as it was typed ({lost.place}). "
                "Put that in quotes, or write it plainly, like 15, 1.5 or true."
            )
        return value

    def _find(self, path: str) -> tuple[Mapping[Any, Any], object] | None:
        """The mapping and the key that NAME.KEY.KEY leads to, where no template is on the way."""
        entry, value = None, self._variables
        for name in path.split("."):
            if not isinstance(value, dict) or name not in value:
                return None
            entry, value = (value, next(key for key in value if key == name)), value[name]
        return entry

    def _lost(self, template: str, used: list[Any], result: object) -> Iterator[Typed]:
        """What the template turned into something else after Ansible had misread it."""
        leaves = list(_leaves(result))
        kept = {(leaf, leaf.place) for leaf in leaves if isinstance(leaf, Typed)}
        counted = not any(type(leaf) is str for leaf in leaves)
        for typed in filter(None, map(self._sources.typed, used)):
            harmless = (
                str(typed.read) not in str(result) if isinstance(typed.read, date) else counted and typed.is_decimal
            )
            if not (typed.is_exact or harmless or (typed, typed.place) in kept):
                yield typed
        # Ansible does not tell which booleans were used.
        if not counted and re.search("True|False", str(result)):
            for entry in filter(None, map(self._find, REFERENCE.findall(template))):
                if isinstance(it := self._entry(*entry), Typed) and isinstance(it.read, bool) and not it.is_exact:
                    yield it


def _ends(text: str) -> bool:
    return settings.as_meant(text) != text


def _with(meant: dict[str, str], value: Any) -> Any:
    """The same variables, with these texts for those ciphertexts."""
    if isinstance(value, EncryptedString):
        return meant.get(VaultHelper.get_ciphertext(value, with_tags=False), value)
    if isinstance(value, dict):
        return {key: _with(meant, item) for key, item in value.items()}
    return [_with(meant, item) for item in value] if isinstance(value, list) else value


def _leaves(value: object) -> Iterator[object]:
    if isinstance(value, dict | list):
        for item in (*value, *value.values()) if isinstance(value, dict) else value:
            yield from _leaves(item)
    else:
        yield value


def unplain_keys(value: object) -> list[str] | None:
    """The keys whose values do not stand in the clear in their file, or None if that goes for the whole mapping."""
    path = (origin := Origin.get_tag(value)) and origin.path
    if not isinstance(value, Mapping) or (path and os.path.isfile(path) and _is_encrypted(path)):
        return None
    keys: list[str] = []
    for key, item in value.items():
        inner = unplain_keys(item) if isinstance(item, Mapping) else None if any(map(_is_hidden, _leaves(item))) else []
        keys += [plain(str(key)).lower()] if inner is None else inner
    return keys


def _is_encrypted(path: str) -> bool:
    with open(path, "rb") as file:
        return bool(is_encrypted_file(file))


def _is_hidden(value: object) -> bool:
    is_template = isinstance(value, str) and bool(re.search(r"\{[{%]", value))
    return isinstance(value, EncryptedString) or VaultedValue.is_tagged_on(value) or is_template
