"""What the build found when it imported the hooks and operators of each added provider."""

import json
from pathlib import Path

from ..contract.settings import Json

# This image's own findings, and those of the extra images that it names.
FILES = (Path("/opt/airflow/providers.json"), Path("/opt/airflow/extra-providers.json"))


def errors() -> list[Json]:
    causes = [cause for file in FILES if file.exists() for cause in json.loads(file.read_bytes())]
    return [{"file": "airflow_requirements", "line": None, "cause": cause, "airflow_2": False} for cause in causes]
