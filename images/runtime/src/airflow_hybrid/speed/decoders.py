"""Each task would build the same validators for its messages, several times over."""

from functools import cache


def install(_: str) -> None:
    from airflow.sdk.execution_time import comms, task_runner
    from pydantic import JsonValue, TypeAdapter

    comms.TypeAdapter = task_runner.TypeAdapter = remembered = cache(TypeAdapter)  # type: ignore[misc,assignment]
    remembered(comms.ToTask)
    remembered(JsonValue)
