"""The metadata database without Airflow: quick to import, and the same for every Airflow version.

Our own table there, airflow_hybrid, holds notes that must stay with the data.
"""

from importlib.metadata import version
from typing import Any

import psycopg
from cryptography.fernet import Fernet, InvalidToken, MultiFernet

from ..contract import settings
from ..contract.settings import Json
from ..failover import leaders

Error = psycopg.Error

WRONG_KEY = (
    "This database was encrypted with a Fernet key that is missing, so its Connections and Variables cannot be read. "
    "Nothing has been changed. Put the key in a Secret, and name that in the value secrets.fernet."
)


def connect(service: Json, password: str) -> Any:
    if settings.is_mysql(service):
        from .mysql import Connection

        return Connection(service, password)
    with leaders.connecting(service) as host:
        url = settings.postgresql(service | {"host": host}, password, "postgresql")
        return psycopg.connect(url, autocommit=True, prepare_threshold=None)


def metadata() -> Any:
    return connect(settings.load()["database"], settings.read_secret("database"))


def is_direct(connection: Any) -> bool:
    """A pooler gives its clients process ids of its own."""
    return bool(connection.execute("SELECT pg_backend_pid()").fetchone() == (connection.info.backend_pid,))


def schema() -> str:
    """What decides the tables that this image needs."""
    return f"airflow {version('apache-airflow')}, fab {version('apache-airflow-providers-fab')}"


def has_table(connection: Any, name: str) -> bool:
    if isinstance(connection, psycopg.Connection):
        return connection.execute("SELECT to_regclass(%s)", [name]).fetchone() != (None,)
    ours = "SELECT 1 FROM information_schema.tables WHERE table_schema = database() AND table_name = %s"
    return bool(connection.execute(ours, [name]).fetchone())


def notes(connection: Any) -> dict[str, str]:
    if not has_table(connection, "airflow_hybrid"):
        return {}
    return dict(connection.execute('SELECT "key", value FROM airflow_hybrid'))


def note(connection: Any, key: str, value: str) -> None:
    put(connection, "airflow_hybrid", key, value)


def put(connection: Any, table: str, key: str, value: str) -> None:
    """Into a table of ours, which is made when it is first needed."""
    make_table(connection, table)
    if isinstance(connection, psycopg.Connection):
        otherwise = 'ON CONFLICT ("key") DO UPDATE SET value = excluded.value'
    else:
        otherwise = "AS given ON DUPLICATE KEY UPDATE value = given.value"
    connection.execute(f"INSERT INTO {table} VALUES (%s, %s) {otherwise}", [key, value])


def make_table(connection: Any, table: str) -> None:
    short, long = ("text", "text") if isinstance(connection, psycopg.Connection) else ("varchar(400)", "mediumtext")
    if not has_table(connection, table):
        connection.execute(f'CREATE TABLE IF NOT EXISTS {table} ("key" {short} PRIMARY KEY, value {long} NOT NULL)')


def fernet() -> MultiFernet:
    try:
        return MultiFernet([Fernet(key) for key in settings.read_secret("fernet").split(",")])
    except ValueError:
        raise SystemExit("The Fernet key must be 32 bytes in URL-safe Base64, or several with commas.") from None


def has_its_key(connection: Any) -> bool:
    """A database that another installation made has no sample of ours, so its own data is tried."""
    samples = [sample] if (sample := notes(connection).get("fernet")) else []
    if not samples and has_table(connection, "variable"):
        encrypted = (
            "(SELECT val FROM variable WHERE is_encrypted AND val <> '' LIMIT 1) UNION ALL "
            "(SELECT password FROM connection WHERE is_encrypted AND password <> '' LIMIT 1) UNION ALL "
            "(SELECT extra FROM connection WHERE is_extra_encrypted AND extra <> '' LIMIT 1)"
        )
        samples = [row[0] for row in connection.execute(encrypted)]
    try:
        for sample in samples:
            fernet().decrypt(sample)
    except InvalidToken:
        return False
    return True


def unprepared(connection: Any) -> str:
    """Why no component may start on this database yet."""
    if not has_its_key(connection):
        return WRONG_KEY
    if (found := notes(connection).get("schema")) != schema():
        return f"The setup Job has not prepared the database for {schema()}. It has {found or 'nothing'}."
    return ""
