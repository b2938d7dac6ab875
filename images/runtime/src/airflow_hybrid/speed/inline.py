"""FastAPI hands each plain function to a thread, in case it waits. These steps of a request never do."""

from typing import Any

from fastapi import concurrency, routing
from fastapi.dependencies import utils
from pydantic import BaseModel
from starlette.concurrency import run_in_threadpool


def install(_: str) -> None:
    from airflow.api_fastapi.common.dagbag import dag_bag_from_app
    from airflow.api_fastapi.common.db.common import _get_session
    from airflow.api_fastapi.execution_api.routes import xcoms
    from airflow.configuration import conf

    quick = [dag_bag_from_app, *([] if conf.getboolean("core", "multi_team") else [xcoms.has_xcom_access])]

    async def depend(call: Any, /, **values: Any) -> Any:
        is_no_trigger = (
            call is xcoms._resolve_trigger_token and xcoms.TRIGGER_TI_ID_HEADER not in values["request"].headers
        )
        return call(**values) if is_no_trigger or call in quick else await run_in_threadpool(call, **values)

    async def enter(call: Any, /, *arguments: Any, **named: Any) -> Any:
        """A session connects only with its first statement."""
        generator = getattr(getattr(call, "__self__", None), "gen", None)
        is_session = getattr(generator, "gi_code", None) is _get_session.__code__
        return call() if is_session else await run_in_threadpool(call, *arguments, **named)

    serialize = routing.serialize_response

    async def answer(*, response_content: Any, is_coroutine: bool = True, **rest: Any) -> Any:
        """Unlike a row, a model loads nothing when it is read."""
        is_loaded = isinstance(response_content, BaseModel)
        return await serialize(response_content=response_content, is_coroutine=is_coroutine or is_loaded, **rest)

    utils.run_in_threadpool, concurrency.run_in_threadpool = depend, enter  # type: ignore[attr-defined,assignment]
    routing.serialize_response = answer
