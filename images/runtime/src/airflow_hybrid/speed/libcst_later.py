"""Every pod would import libcst, which only a task in a virtualenv needs."""

import importlib
import sys
from types import SimpleNamespace
from typing import Any


def install(_: str) -> None:
    # First, since the team's local settings may use the real one.
    importlib.import_module("airflow")
    if "libcst" in sys.modules:
        return
    sys.modules["libcst"] = SimpleNamespace(CSTTransformer=object)  # type: ignore[assignment]
    try:
        from airflow.sdk.definitions._internal import decorators
    finally:
        del sys.modules["libcst"]

    def with_libcst(*arguments: Any, **named: Any) -> Any:
        return importlib.reload(decorators).remove_task_decorator(*arguments, **named)

    decorators.remove_task_decorator = with_libcst
