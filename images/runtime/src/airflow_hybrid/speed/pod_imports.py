"""A cold pod spends most of its time on imports, and some of those it hardly ever needs."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module, reload
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import yaml


@contextmanager
def _in_place_of(name: str, stand_in: Any) -> Iterator[None]:
    """Unless the real one is there already."""
    is_ours = sys.modules.setdefault(name, stand_in) is stand_in
    try:
        yield
    finally:
        if is_ours:
            del sys.modules[name]


def _with_libcst(*arguments: Any, **named: Any) -> Any:
    """Only a task in a virtualenv comes here."""
    return reload(import_module("airflow.sdk.definitions._internal.decorators")).remove_task_decorator(
        *arguments, **named
    )


def _tabulate(*arguments: Any, **named: Any) -> Any:
    return import_module("tabulate").tabulate(*arguments, **named)


@cache
def _metrics(yaml_path: str) -> Any:
    """Airflow's own reader uses the slow parser."""
    return yaml.load(Path(yaml_path).read_bytes(), yaml.CSafeLoader)["metrics"]


def install(_: str) -> None:
    # It would only colour a terminal.
    with _in_place_of("rich", None):
        import_module("structlog")
        import_module("httpx")
    # With no stand-in, since the team's local settings may use the real ones.
    import_module("airflow")
    for copy in ("airflow", "airflow.sdk"):
        import_module(f"{copy}._shared.observability.metrics.metrics_registry").read_metrics_yaml = _metrics  # type: ignore[attr-defined]
    with _in_place_of("libcst", SimpleNamespace(CSTTransformer=object)):
        from airflow.sdk.definitions._internal import decorators
    decorators.remove_task_decorator = _with_libcst
    with _in_place_of("tabulate", SimpleNamespace(tabulate=_tabulate)):
        import_module("airflow.dag_processing.dagbag")
