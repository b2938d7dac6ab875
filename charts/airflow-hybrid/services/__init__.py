"""Starts one of the chart's services from its settings and secret files. Its volume is at /data."""

import json
from pathlib import Path
from typing import Any

FOLDER = Path("/etc/airflow-hybrid")
CERTIFICATE = FOLDER / "server.pem"
CONF = Path("/opt/services/conf")
DATA = Path("/data")


def secret(name: str) -> str:
    return (FOLDER / name).read_bytes().decode().rstrip("\r\n")


def setting(name: str) -> Any:
    return json.loads((FOLDER / "settings.json").read_bytes())[name]
