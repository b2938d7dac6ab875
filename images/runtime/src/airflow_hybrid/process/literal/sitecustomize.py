"""Airflow expands $NAME in each option that it reads. Only where one has a $ does the entry point have this loaded."""

import os
from typing import Any

_OPTIONS = {value for name, value in os.environ.items() if name.startswith("AIRFLOW__")}
_expand = os.path.expandvars


def _unless_an_option(path: Any) -> Any:
    return path if isinstance(path, str) and path in _OPTIONS else _expand(path)


os.path.expandvars = _unless_an_option
