"""How Airflow's asynchronous engine connects to MySQL. This is `sql_alchemy_connect_args_async`."""

import ssl
from typing import Any

import aiomysql
from pymysql.constants import CLIENT

from ..contract import settings


class _OnlyWithTls(aiomysql.Connection):
    """aiomysql would log in without TLS at a server that offers none."""

    async def _request_authentication(self) -> None:
        if not self.server_capabilities & CLIENT.SSL:
            raise aiomysql.OperationalError(2026, "The server offers no TLS")
        await super()._request_authentication()


async def _connect(**options: Any) -> Any:
    context = ssl.create_default_context(cafile=_CA)
    # As PyMySQL does: the CAs of some clouds lack an extension.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    await (connection := _OnlyWithTls(**options, ssl=context, connect_timeout=10))._connect()
    return connection


_CA = settings.trust(settings.load()["database"])
CONNECT_ARGS = {"async_creator_fn": _connect} if _CA else {}
