"""Holds the options against this image's own Airflow, with the providers and the code that the team has added."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..contract import option_rules
from ..contract.option_rules import KNOWN, Config, Kinds, section_name
from ..contract.settings import CODE

# Some options that are listed as integers are read as floats.
_TYPES = {"boolean": "boolean", "integer": "number", "float": "number"}
# This names each option that is gone.
_HISTORY = "config_command.py"


def problems(config: Config) -> list[str]:
    known = listed()
    for section, options in known.items():
        options |= {key: kind for key, kind in KNOWN.get(section, {}).items() if key in options}
    return list(option_rules.problems(config, known, _is_read))


def listed() -> Kinds:
    """What Airflow and its providers say of their options."""
    from airflow.configuration import conf
    from airflow.providers_manager import ProvidersManager

    ProvidersManager().initialize_providers_configuration()
    known = {
        section_name(section): {key.lower(): _kind(key, option) for key, option in about["options"].items()}
        for section, about in conf.configuration_description.items()
        # Airflow has a few defaults, and no types, for providers that are not installed.
        if any("type" in option for option in about.get("options", {}).values())
    }
    for (section, key), (old_section, old_key, _) in conf.deprecated_options.items():
        if old_section in known and key in known.get(section, {}):
            known[old_section].setdefault(old_key, "text")
    for section, key in conf.sensitive_config_values:
        if key in (options := known.get(section_name(section), {})):
            options |= {f"{key}_cmd": "text", f"{key}_secret": "text"}
    return known


def _kind(key: str, option: dict[str, Any]) -> str:
    if kind := _TYPES.get(option.get("type", "")):
        return kind if option.get("default") else f"{kind}?"
    shown = any(re.match(r"""'?(\{\s*["{}]|\[\s*["{\]])""", str(option.get(it))) for it in ("default", "example"))
    said = re.search(r"\bJSON\b", option.get("description") or "", re.IGNORECASE)
    return "any" if shown or said or key.endswith("kwargs") else "text"


def _is_read(section: str, key: str) -> bool:
    """This runs only for an option that is not listed. Some code has the section's name in a constant."""
    in_section, the_key = (f"""["']{re.escape(name).replace("_", "[_.]")}["']""" for name in (section, key))
    beside = re.compile(rf"{in_section},\s*(\w+=)?{the_key}|airflow__{re.escape(section)}__{re.escape(key)}\b")
    apart = re.compile(rf"conf\.get\w*\(\s*(section=)?[\w.]+,\s*(key=)?{the_key}")
    return any(
        beside.search(code) or (apart.search(code) and re.search(in_section, code)) for code in _code() if key in code
    )


def _code() -> Iterator[str]:
    import airflow

    for folder in (*airflow.__path__, str(CODE)):
        for file in Path(folder).rglob("*.py"):
            if file.name != _HISTORY and file.is_file():
                yield file.read_text(errors="replace").lower()
