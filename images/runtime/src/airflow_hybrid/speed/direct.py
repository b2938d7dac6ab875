"""A task's request takes a shorter way through the API server, to the same checks and the same route."""

from http import HTTPStatus
from typing import Any

from airflow.sdk.api.datamodels._generated import API_VERSION
from cadwyn.dependencies import CURRENT_DEPENDENCY_SOLVER_VAR
from fastapi import FastAPI
from sqlalchemy.ext.asyncio import async_sessionmaker
from starlette.middleware import base
from starlette.responses import JSONResponse, Response


class _BothPasses(str):
    """Cadwyn solves a route's dependencies twice, and some of Airflow's act in only one of those passes."""

    __slots__ = ()
    __hash__ = str.__hash__

    def __eq__(self, _: object) -> bool:
        return True

    def __ne__(self, _: object) -> bool:
        return False


class OneVersion(FastAPI):
    """Stands in for Cadwyn, which would convert each request and answer to the version that it already has."""

    def __init__(self, *, versions: Any, **options: Any) -> None:
        for name in ("api_version_parameter_name", "api_version_default_value", "changelog_url"):
            del options[name]
        super().__init__(openapi_url=None, **options)
        self._version = versions.api_version_var

    def generate_and_include_versioned_routers(self, router: Any) -> None:
        self.include_router(router)

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        # As in Cadwyn, a later date means the newest version.
        if dict(scope.get("headers", ())).get(b"airflow-api-version", b"9") < API_VERSION.encode():
            return await JSONResponse({"detail": "Not Found"}, HTTPStatus.NOT_FOUND)(scope, receive, send)
        self._version.set(API_VERSION)
        CURRENT_DEPENDENCY_SOLVER_VAR.set(_BothPasses())  # type: ignore[arg-type]
        return await super().__call__(scope, receive, send)


_streamed = base.BaseHTTPMiddleware.__call__


async def _unstreamed(self: Any, scope: Any, receive: Any, send: Any) -> None:
    """Starlette gives each middleware its own tasks and streams. Airflow's answers to a task come in one piece."""
    is_airflows = type(self).__module__.startswith("airflow.")
    if not (
        is_airflows and "/execution/" in scope.get("path", "") and b"airflow-api-version" in dict(scope["headers"])
    ):
        return await _streamed(self, scope, receive, send)
    request = base._CachedRequest(scope, receive, send)

    async def call_next(_: Any) -> Response:
        messages = []

        async def keep(message: Any) -> None:
            messages.append(message)

        await self.app(scope, request.wrapped_receive, keep)
        response = Response(b"".join(it.get("body", b"") for it in messages), messages[0]["status"])
        response.raw_headers = list(messages[0].get("headers", []))
        return response

    response = await self.dispatch_func(request, call_next)
    await response(scope, request.wrapped_receive, send)


def install(_: str) -> None:
    from airflow import settings
    from airflow.api_fastapi.execution_api import app, security
    from airflow.api_fastapi.execution_api import versions as api

    if len(api.bundle.versions) == 1:
        app.CadwynWithOpenAPICustomization = OneVersion  # type: ignore[assignment,misc]
        base.BaseHTTPMiddleware.__call__ = _unstreamed
    if settings.async_engine:
        # The checks of a task's token only read, and need no transaction around that.
        reader = settings.async_engine.execution_options(isolation_level="AUTOCOMMIT")
        security.create_session_async = async_sessionmaker(reader)  # type: ignore[assignment]
