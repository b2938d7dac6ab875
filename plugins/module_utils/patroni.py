"""This host's Patroni, and PostgreSQL's files where Debian puts them."""

import json
import ssl
from http.client import HTTPException, HTTPSConnection
from pathlib import Path

from .host import Json

CONFIG = Path("/etc/patroni/config.yml")
CERTIFICATE, CA = "/etc/patroni/member.pem", "/etc/patroni/ca.crt"
LEADS = {"leader", "master", "primary"}
# template0, template1 and postgres.
FIRST_DATABASES = 3


def ask(path: str, body: Json | None = None, seconds: int = 5) -> tuple[int, str]:
    """The status and the text of its answer, with 0 for none."""
    try:
        context = ssl.create_default_context(cafile=CA)
        context.load_cert_chain(CERTIFICATE)
        connection = HTTPSConnection("127.0.0.1", 8008, timeout=seconds, context=context)
        connection.request("GET" if body is None else "POST", path, None if body is None else json.dumps(body))
        answer = connection.getresponse()
        return answer.status, answer.read().decode()
    except (OSError, HTTPException) as error:
        return 0, str(error)


def members() -> list[Json]:
    """Each has a name, a role, a state, and with a lag a number of bytes."""
    status, text = ask("/cluster") if Path(CERTIFICATE).exists() else (0, "")
    return list(json.loads(text)["members"]) if status == 200 else []


def folders() -> list[Path]:
    return [file.parent for file in Path("/var/lib/postgresql").glob("*/main/PG_VERSION")]


def has_data() -> bool:
    return any(len(list(folder.glob("base/[0-9]*"))) > FIRST_DATABASES for folder in folders())


def is_member() -> bool:
    return CONFIG.exists() and "Managed by airflow-hybrid" in CONFIG.read_text()


def standing() -> str:
    if is_member():
        return "leader" if ask("/primary")[0] == 200 else "member"
    return "data" if has_data() else "empty"
