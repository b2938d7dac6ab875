"""Airflow takes any failure to read a Variable or Connection for "there is none", and a task goes on with a default.

These take the place of its last backend, in a task and in the API server. They raise the one error that it passes on.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

from airflow.sdk.exceptions import AirflowRuntimeError, AirflowSecretsBackendAccessDenied, ErrorType
from airflow.sdk.execution_time import context, task_runner
from airflow.sdk.execution_time.comms import ErrorResponse, GetConnection, GetVariable
from airflow.sdk.execution_time.secrets import DEFAULT_SECRETS_SEARCH_PATH_WORKERS, ExecutionAPISecretsBackend
from airflow.secrets import DEFAULT_SECRETS_SEARCH_PATH
from airflow.secrets.metastore import MetastoreBackend

ABSENT = {ErrorType.VARIABLE_NOT_FOUND, ErrorType.CONNECTION_NOT_FOUND}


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


def _or_a_later_backend(read: Callable[..., Any], later: list[Any]) -> Callable[..., Any]:
    """When the team's own backend fails, another may answer. That none does is then no proof that there is nothing."""

    @wraps(read)
    def strictly(*arguments: Any, **options: Any) -> Any:
        try:
            return read(*arguments, **options)
        except AirflowSecretsBackendAccessDenied:
            raise
        except Exception as error:
            for backend in later:
                if (found := getattr(backend, read.__name__)(*arguments, **options)) is not None:
                    return found
            raise Unreadable(f"The secrets backend could not be read: {type(error).__name__}") from error

    return strictly


def install() -> None:
    """The options for a backend stay free for the user's own."""
    from airflow.configuration import secrets_backend_list

    DEFAULT_SECRETS_SEARCH_PATH_WORKERS[-1] = f"{__name__}.Api"
    DEFAULT_SECRETS_SEARCH_PATH[-1] = f"{__name__}.Database"
    secrets_backend_list[-1] = Database()
    if len(secrets_backend_list) > len(DEFAULT_SECRETS_SEARCH_PATH):
        own, *later = secrets_backend_list
        for name in ("get_variable", "get_connection"):
            setattr(own, name, _or_a_later_backend(getattr(own, name), later))
