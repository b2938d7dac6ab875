"""Airflow takes any failure to read a Variable or Connection for "there is none", and a task goes on with a default.

These take the place of its last backend, in a task and in the API server. They raise the one error that it passes on.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from inspect import isawaitable
from typing import Any

from airflow.sdk.exceptions import AirflowRuntimeError, AirflowSecretsBackendAccessDenied, ErrorType
from airflow.sdk.execution_time import context, task_runner
from airflow.sdk.execution_time.comms import ErrorResponse, GetConnection, GetVariable
from airflow.sdk.execution_time.secrets import DEFAULT_SECRETS_SEARCH_PATH_WORKERS, ExecutionAPISecretsBackend
from airflow.secrets import DEFAULT_SECRETS_SEARCH_PATH
from airflow.secrets.environment_variables import EnvironmentVariablesBackend
from airflow.secrets.metastore import MetastoreBackend
from asgiref.sync import sync_to_async

ABSENT = {ErrorType.VARIABLE_NOT_FOUND, ErrorType.CONNECTION_NOT_FOUND}
# A backend may hold only Connections, or only Variables.
_NO_FAILURE = (AirflowSecretsBackendAccessDenied, NotImplementedError)


class Unreadable(AirflowSecretsBackendAccessDenied):
    pass


class Api(ExecutionAPISecretsBackend):
    def get_variable(self, key: str, team_name: str | None = None) -> Any:
        with _unless_absent(key):
            return _answer(task_runner.SUPERVISOR_COMMS.send(GetVariable(key=key))).value

    async def aget_variable(self, key: str) -> Any:
        with _unless_absent(key):
            return _answer(await task_runner.SUPERVISOR_COMMS.asend(GetVariable(key=key))).value

    def get_connection(self, conn_id: str, team_name: str | None = None) -> Any:
        with _unless_absent(conn_id):
            return _connection(task_runner.SUPERVISOR_COMMS.send(GetConnection(conn_id=conn_id)))

    async def aget_connection(self, conn_id: str) -> Any:
        with _unless_absent(conn_id):
            return _connection(await task_runner.SUPERVISOR_COMMS.asend(GetConnection(conn_id=conn_id)))


def _answer(message: Any) -> Any:
    """The supervisor returns some errors, and raises others."""
    if isinstance(message, ErrorResponse):
        raise AirflowRuntimeError(message)
    return message


def _connection(message: Any) -> Any:
    return context._process_connection_result_conn(_answer(message))


@contextmanager
def _unless_absent(key: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if not (isinstance(error, AirflowRuntimeError) and error.error.error in ABSENT):
            raise Unreadable(f"{key!r} could not be read: {error}") from error


class Database(MetastoreBackend):
    def get_connection(self, conn_id: str, team_name: str | None = None, **options: Any) -> Any:
        with _strictly(conn_id):
            return super().get_connection(conn_id, team_name, **options)

    def get_variable(self, key: str, team_name: str | None = None, **options: Any) -> Any:
        with _strictly(key):
            return super().get_variable(key, team_name, **options)


@contextmanager
def _strictly(key: str) -> Iterator[None]:
    from sqlalchemy.exc import SQLAlchemyError

    try:
        yield
    except SQLAlchemyError as error:
        raise Unreadable(f"{key!r} could not be read from the database.") from error


def _or_a_later_backend(read: Callable[..., Any], later: list[Callable[..., Any]]) -> Callable[..., Any]:
    """When the team's own backend fails, another may answer. That none does is then no proof that there is nothing."""

    @wraps(read)
    def strictly(*arguments: Any, **options: Any) -> Any:
        try:
            return read(*arguments, **options)
        except _NO_FAILURE:
            raise
        except Exception as error:
            for other in later:
                if (found := other(*arguments, **options)) is not None:
                    return found
            raise Unreadable(f"The secrets backend could not be read: {type(error).__name__}") from error

    return strictly


def _or_awaiting_a_later_backend(read: Callable[..., Any], later: list[Any], name: str) -> Callable[..., Any]:
    @wraps(read)
    async def strictly(*arguments: Any, **options: Any) -> Any:
        try:
            answer = read(*arguments, **options)
            return await answer if isawaitable(answer) else answer
        except _NO_FAILURE:
            raise
        except Exception as error:
            # The API knows a task's team from its token.
            options.pop("team_name", None)
            for backend in later:
                other = getattr(backend, f"a{name}", None) or sync_to_async(getattr(backend, name))
                if (found := await other(*arguments, **options)) is not None:
                    return found
            raise Unreadable(f"The secrets backend could not be read: {type(error).__name__}") from error

    return strictly


def _with_a_strict_first(backends: list[Any]) -> list[Any]:
    """The team's own backend, if there is one, comes before the environment's."""
    own, *later = backends
    if type(own) is not EnvironmentVariablesBackend:
        for name in ("get_variable", "get_connection"):
            if read := getattr(own, name, None):
                setattr(own, name, _or_a_later_backend(read, [getattr(backend, name) for backend in later]))
            if read := getattr(own, f"a{name}", None):
                setattr(own, f"a{name}", _or_awaiting_a_later_backend(read, later, name))
    return backends


def install() -> None:
    """The options for a backend stay free for the user's own."""
    from airflow.configuration import secrets_backend_list
    from airflow.sdk import configuration

    DEFAULT_SECRETS_SEARCH_PATH_WORKERS[-1] = f"{__name__}.Api"
    DEFAULT_SECRETS_SEARCH_PATH[-1] = f"{__name__}.Database"
    secrets_backend_list[-1] = Database()
    _with_a_strict_first(secrets_backend_list)
    # A task, a trigger and a parse build their own list, when they first need it.
    build = configuration.initialize_secrets_backends
    configuration.initialize_secrets_backends = lambda *given, **named: _with_a_strict_first(build(*given, **named))
