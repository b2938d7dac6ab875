"""Airflow ignores an option that it does not know, and raises on a bad value only when it comes to read it.

The plan imports this module too. No message repeats a value, since any may be a secret.
"""

import json
import math
import re
from collections.abc import Callable, Iterator, Mapping
from difflib import SequenceMatcher, get_close_matches
from pathlib import Path
from typing import Any

Config = Mapping[str, Mapping[str, Any]]
Kinds = dict[str, dict[str, str]]
"""Each option's kind, by section. A kind that ends in ? may also be empty."""

# What the locked Airflows read. tests/support/known_options.py makes this file.
KNOWN: Kinds = json.loads(Path(__file__).with_name("known_options.json").read_bytes())["options"]
SEPARATORS = {"commas": ",", "spaces": " "}
# Sections that Airflow passes on whole, options that become keyword arguments, and ones that each component may have.
FREE = re.compile(
    r"(celery_\w+_transport_options|sentry|\w+search_configs)\..*|\w+\.(secrets_)?backend_kwarg__.+"
    r"|(scheduler|triggerer|dag_processor|celery)\.mp_(start_method|forkserver_preload)"
)

_BOOLEANS = {
    **dict.fromkeys(("t", "true", "1", "y", "yes", "on"), True),
    **dict.fromkeys(("f", "false", "0", "n", "no", "off"), False),
}
_THIRD_STATE = "expose_config", "non-sensitive-only"
_WANTED = {
    "boolean": "true or false",
    "integer": "a whole number",
    "number": "a number",
    "json": "a mapping, a list or valid JSON",
    "commas": "a list, or text with commas between its items",
    "spaces": "a list, or text with spaces between its items",
    "text": "text, and not a list or a mapping",
}


def section_name(section: str) -> str:
    """As in the environment, where [common.io] is COMMON_IO."""
    return section.lower().replace(".", "_")


def kind(section: str, key: str) -> str | None:
    return KNOWN.get(section_name(section), {}).get(key.lower(), "").rstrip("?") or None


def spelled(section: str, key: str, value: object) -> object:
    """The value in a form that Airflow reads as it was meant."""
    wanted = kind(section, key)
    if wanted == "boolean":
        # Airflow raises on "yes", and compares a few options with "True".
        return _BOOLEANS.get(str(value).partition("#")[0].strip().lower(), value)
    if wanted in SEPARATORS and isinstance(value, list) and all(type(item) in {str, int} for item in value):
        return SEPARATORS[wanted].join(map(str, value))
    return value


def problems(config: Config, known: Kinds = KNOWN, is_read: Callable[[str, str], bool] | None = None) -> Iterator[str]:
    """`is_read` says whether any code reads an option that is not listed. Without it, only clear slips are refused."""
    for given, options in config.items():
        if (section := section_name(given)) not in known:
            if section != "hybrid" and (meant := _section_meant(section, options, known)):
                yield f"[{given}] is not one of Airflow's sections. Did you mean [{meant}]?"
            continue
        for name, value in options.items():
            if wanted := known[section].get(key := name.lower()):
                if not _fits(key, wanted, spelled(section, key, value)):
                    yield f"[{given}] {name} must be {_WANTED[wanted.rstrip('?')]}."
            elif FREE.fullmatch(f"{section}.{key}") or (is_read and is_read(section, key)):
                continue
            elif advice := _advice(section, key, known, sure=bool(is_read)):
                yield f"[{given}] {name} is not an option of this Airflow. {advice}"


def _section_meant(section: str, options: Mapping[str, Any], known: Kinds) -> str | None:
    """A team's own section may have a name like Airflow's, but then not its options too."""
    for candidate in get_close_matches(section, known, cutoff=0.7):
        if any(_slip(key.lower(), known[candidate]) for key in options) and _distance(section, candidate) <= 2:
            return candidate
    return None


def _advice(section: str, key: str, known: Kinds, *, sure: bool) -> str | None:
    if meant := _slip(key, known[section]):
        return f"Did you mean {meant}?"
    if sections := [f"[{other}]" for other in known if key in known[other]]:
        return f"It belongs in {' or '.join(sections)}."
    if not sure:
        return None
    if alike := get_close_matches(key, known[section], 1, cutoff=0.75):
        return f"Did you mean {alike[0]}?"
    return "Remove it, or if it is your own, give it a section of your own."


def _slip(typed: str, names: Mapping[str, str]) -> str | None:
    """The name that this is, or is a slip of the keys away from."""
    typed = typed.replace("-", "_")
    nearest = min(names, key=lambda name: _distance(typed, name), default=None)
    return nearest if nearest and _distance(typed, nearest) <= 2 else None


def _distance(one: str, other: str) -> int:
    """How many characters must be added or removed."""
    shared = sum(block.size for block in SequenceMatcher(None, one, other).get_matching_blocks())
    return len(one) + len(other) - 2 * shared


def _fits(key: str, wanted: str, value: object) -> bool:
    if isinstance(value, Mapping | list):
        return wanted in {"json", "any"}
    if not (text := "" if value is None else str(value).strip()):
        return wanted not in {"boolean", "integer", "number"}
    try:
        match wanted.rstrip("?"):
            case "boolean":
                return text.lower() in {"t", "true", "1", "f", "false", "0"} or (key, text.lower()) == _THIRD_STATE
            case "integer":
                return float(text).is_integer()
            case "number":
                return not math.isnan(float(text))
            case "json":
                json.loads(text)
            case "commas" | "spaces":
                return not re.fullmatch(r"""\[\s*["'].*["']\s*\]""", text, re.DOTALL)
    except ValueError:
        return False
    return True
