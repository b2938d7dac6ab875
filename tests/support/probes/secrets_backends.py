"""Reads Variables and Connections as a task does, with a backend of the team's own. The supervisor is played."""

import asyncio
from types import SimpleNamespace

from airflow.sdk.bases.secrets_backend import BaseSecretsBackend


def look_up(key):
    if key.startswith("down"):
        raise ConnectionError
    if key == "unsupported":
        raise NotImplementedError
    return "from the vault" if key == "kept" else None


class Vault(BaseSecretsBackend):
    def get_variable(self, key):
        return look_up(key)

    def get_conn_value(self, conn_id, team_name=None):
        return look_up(conn_id)

    async def aget_connection(self, conn_id):
        return look_up(conn_id)


def outcome(read, *arguments, **options):
    try:
        return read(*arguments, **options)
    except Exception as error:  # noqa: BLE001  Its kind is the finding.
        return type(error).__name__


def observe():
    from airflow.sdk import Connection, Variable
    from airflow.sdk.exceptions import ErrorType
    from airflow.sdk.execution_time import comms, task_runner
    from airflow_hybrid.process import strict_secrets

    def send(msg):
        if getattr(msg, "key", None) == "down_but_stored":
            return comms.VariableResult(key=msg.key, value="from the database")
        if getattr(msg, "conn_id", None) == "down_but_stored":
            rest = dict.fromkeys(("schema", "login", "password", "port", "extra"))
            return comms.ConnectionResult(conn_id=msg.conn_id, conn_type="http", host="from the database", **rest)
        return comms.ErrorResponse(error=ErrorType.VARIABLE_NOT_FOUND)

    async def asend(msg):
        return send(msg)

    strict_secrets.install()
    task_runner.SUPERVISOR_COMMS = SimpleNamespace(send=send, asend=asend)
    keys = ("down", "down_but_stored", "absent", "unsupported")
    return {
        "variable": {key: outcome(Variable.get, key, default="the default") for key in (*keys, "kept")},
        "connection": {key: outcome(lambda key: Connection.get(key).host, key) for key in keys},
        "awaited": {key: outcome(lambda key: asyncio.run(Connection.async_get(key)).host, key) for key in keys},
    }
