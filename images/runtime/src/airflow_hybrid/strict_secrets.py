"""Airflow takes any failure to read a Variable or Connection for "there is none", and a task goes on with a default.

These take the place of its last backend, in a task and in the API server. They raise the one error that it passes on.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from airflow.sdk.exceptions import AirflowSecretsBackendAccessDenied, ErrorType
from airflow.sdk.execution_time.secrets import DEFAULT_SECRETS_SEARCH_PATH_WORKERS, ExecutionAPISecretsBackend
from airflow.secrets import DEFAULT_SECRETS_SEARCH_PATH
from airflow.secrets.metastore import MetastoreBackend

ABSENT = {ErrorType.VARIABLE_NOT_FOUND, ErrorType.CONNECTION_NOT_FOUND}


class Unreadable(AirflowSecretsBackendAccessDenied):
    pass


class Api(ExecutionAPISecretsBackend):
    def _raise_if_authz_denied(self, msg: Any, *, resource: str, key: str) -> None:
        if (error := getattr(msg, "error", None)) and error not in ABSENT:
            raise Unreadable(f"The {resource} {key!r} could not be read: {error.value} {msg.detail}")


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


def install() -> None:
    """The options for a backend stay free for the user's own."""
    from airflow.configuration import secrets_backend_list

    DEFAULT_SECRETS_SEARCH_PATH_WORKERS[-1] = f"{__name__}.Api"
    DEFAULT_SECRETS_SEARCH_PATH[-1] = f"{__name__}.Database"
    secrets_backend_list[-1] = Database()
