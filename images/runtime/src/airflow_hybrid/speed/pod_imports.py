"""A pod spends most of its start on imports, and some of those it hardly ever needs."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from importlib import import_module, reload
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import yaml

# What the two modules that run a task import for the scheduler and the DAG processor. It brings most of the ORM.
LATER = {
    "airflow.models.callback": ["CallbackKey", "ExecutorCallback"],
    "airflow.models.connection_test": ["ConnectionTestKey", "ConnectionTestRequest", "ConnectionTestState"],
    "airflow.models.pool": ["Pool"],
    "airflow.models.taskinstance": ["TaskInstance"],
    "airflow.serialization.definitions.dag": ["SerializedDAG"],
    "airflow.serialization.serialized_objects": ["DagSerialization", "LazyDeserializedDAG"],
    "tabulate": ["tabulate"],
}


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


class _Later(type):
    """Stands for a class or a function, whose module is imported when it is used."""

    def __call__(cls, *arguments: Any, **named: Any) -> Any:
        return _real(cls)(*arguments, **named)

    def __getattr__(cls, name: str) -> Any:
        return getattr(object, name) if name.startswith("__") else getattr(_real(cls), name)

    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, _real(cls))


def _real(later: _Later) -> Any:
    return getattr(import_module(later.__module__), later.__name__)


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
    with ExitStack() as stack:
        for module, names in LATER.items():
            stand_ins = {name: _Later(name, (), {"__module__": module}) for name in names}
            stack.enter_context(_in_place_of(module, SimpleNamespace(**stand_ins)))
        import_module("airflow.dag_processing.dagbag")
        import_module("airflow.executors.base_executor")
