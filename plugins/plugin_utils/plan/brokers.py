"""The brokers that a host can run."""

import base64
import hashlib
from typing import NamedTuple

from ..contract import Json, settings, timeouts
from ..release.record import Record


class Engine(NamedTuple):
    service: str
    """Its package and its unit."""
    port: int
    login: Json
    """What a client needs beside the password."""


NAME = "airflow"
ENGINES = {
    "redis": Engine("redis-server", 6379, {}),
    "rabbitmq": Engine("rabbitmq-server", 5671, {"engine": "rabbitmq", "user": NAME, "database": NAME}),
}


def is_replaced(record: Record, engine: str) -> bool:
    return settings.CELERY in record["executors"] and record["broker_engine"] != engine


def rabbitmq(kept: Json) -> Json:
    """Tasks can read this user's password, so it has one virtual host and manages nothing."""
    salt = bytes.fromhex(kept["cluster"]["id"])[:4]
    digest = base64.b64encode(salt + hashlib.sha256(salt + kept["passwords"]["broker"].encode()).digest()).decode()
    user = {"name": NAME, "password_hash": digest, "hashing_algorithm": "rabbit_password_hashing_sha256", "tags": []}
    rights = {"user": NAME, "vhost": NAME, "configure": ".*", "write": ".*", "read": ".*"}
    return {
        "definitions": {"users": [user], "vhosts": [{"name": NAME}], "permissions": [rights]},
        "consumer_timeout": 1000 * timeouts.LONGEST_POSSIBLE_TASK,
    }
