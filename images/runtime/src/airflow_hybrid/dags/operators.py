"""Questions about a DAG's task, whether or not it is mapped."""

from typing import Any


def is_a(task: Any, name: str) -> bool:
    """Whether it is that operator of a provider, or made from it. The provider need not be installed."""
    kind = task.operator_class if task.is_mapped else type(task)
    return any(it.__name__ == name and it.__module__.startswith("airflow.providers.") for it in kind.__mro__)


def argument(task: Any, name: str) -> Any:
    return task.partial_kwargs.get(name) if task.is_mapped else getattr(task, name, None)


def give(task: Any, name: str, value: object) -> None:
    # A mapped task's arguments are properties without a setter.
    if task.is_mapped:
        task.partial_kwargs[name] = value
    else:
        setattr(task, name, value)
