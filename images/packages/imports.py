"""Imports the hooks and operators of some providers, and writes down what fails: imports.py FILE NAME...

It runs in a process of its own, and imports nothing from beside it.
"""

import json
import re
import sys
from collections.abc import Iterator
from difflib import SequenceMatcher
from importlib import import_module
from importlib.metadata import Distribution, distribution, distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name


def findings(name: str) -> list[str]:
    """One for each cause, since a single fault can stop a hundred modules."""
    provider, modules = distribution(name), _modules(distribution(name))
    failed = {module: error for module in modules if (error := _failure(module))}
    absent = _absent_extras(provider)
    causes: dict[str, list[str]] = {}
    for module, error in failed.items():
        if not _optional(error, absent, others_work=len(failed) < len(modules)):
            causes.setdefault(f"{type(error).__name__}: {error}".splitlines()[0][:300], []).append(module)
    return [
        f"{name} {provider.version} is installed, but {stopped[0]}"
        f"{f' and {len(stopped) - 1} more modules' if stopped[1:] else ''} cannot be imported: {cause}\n"
        "  Require another version of it or of the package that the error names, or add what is missing to "
        "airflow_requirements or airflow_system_packages."
        for cause, stopped in causes.items()
    ]


def _modules(provider: Distribution) -> list[str]:
    files = (file for file in provider.files or [] if file.suffix == ".py" and not file.name.startswith("__main__"))
    parts = (file.with_suffix("").parts for file in files if {"hooks", "operators"} & set(file.with_suffix("").parts))
    return sorted(".".join(it) for it in parts if it[-1] != "__init__" and all(map(str.isidentifier, it)))


def _failure(module: str) -> BaseException | None:
    try:
        import_module(module)
    except (Exception, SystemExit) as error:  # noqa: BLE001  It is anyone's code.
        return error
    return None


def _absent_extras(provider: Distribution) -> set[str]:
    """The packages that only an extra of the provider would install."""
    present = {canonicalize_name(it.name) for it in distributions()}
    optional = (Requirement(line) for line in provider.requires or [] if re.search(r"\bextra *==", line))
    return {str(canonicalize_name(it.name)) for it in optional} - present


def _optional(error: BaseException, absent: set[str], *, others_work: bool) -> bool:
    """A package that is not installed cannot tell its modules' names. So they are guessed from its own."""
    chain = list(_chain(error))
    missing = next(filter(None, map(_missing, reversed(chain))), "")
    if not missing:
        # Providers raise this for any ImportError, so it counts only where it hides none.
        return len(chain) == 1 and type(error).__name__ == "AirflowOptionalProviderFeatureException"
    if missing.startswith("airflow.providers."):
        return True
    words = missing.lower().replace("_", "-")
    alike = (SequenceMatcher(None, words, name).find_longest_match().size >= min(4, len(words)) for name in absent)
    declared = any(type(it).__name__ == "AirflowOptionalProviderFeatureException" for it in chain)
    return declared or any(alike) or (bool(absent) and others_work)


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__ or error.__context__


def _missing(error: BaseException) -> str:
    """The module, if a whole package is absent. One that is there and lacks a part has the wrong version."""
    if not isinstance(error, ImportError) or not (name := error.name or ""):
        return ""
    if not isinstance(error, ModuleNotFoundError):
        part = re.match(r"cannot import name '(\w+)'", str(error))
        name = f"{name}.{part[1]}" if part else ""
    parent = sys.modules.get(name.rpartition(".")[0])
    # Several packages can share a namespace, such as airflow.providers or google.cloud.
    shared = re.fullmatch(r"airflow\.providers\.((apache|common|microsoft)\.)?\w+", name)
    return name if shared or not getattr(parent, "__file__", None) else ""


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(json.dumps([it for name in sys.argv[2:] for it in findings(name)]))
