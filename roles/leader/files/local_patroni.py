"""This host's Patroni, and the copy that a standby needs when it can no longer catch up."""

import json
import ssl
import time
from contextlib import closing, suppress
from functools import lru_cache
from http import HTTPStatus
from http.client import HTTPException, HTTPSConnection
from pathlib import Path
from typing import Any

import psycopg2

CA, CERTIFICATE = "/etc/patroni/ca.crt", "/etc/patroni/member.pem"
LOOK_EVERY = 15
STALLED_LOOKS = 12
# Seconds for which Patroni's word holds that this PostgreSQL leads.
BELIEVED_FOR = 3
_led_until: dict[int, float] = {}


@lru_cache(1)
def _login(_: float) -> ssl.SSLContext:
    """One for each version of the certificate."""
    (context := ssl.create_default_context(cafile=CA)).load_cert_chain(CERTIFICATE)
    return context


def ask(path: str, body: str | None = None) -> tuple[int, bytes]:
    context = _login(Path(CERTIFICATE).stat().st_mtime)
    with closing(HTTPSConnection("127.0.0.1", 8008, timeout=2, context=context)) as connection:
        connection.request("POST" if body else "GET", path, body)
        return (answer := connection.getresponse()).status, answer.read()


def leads(data: Path) -> bool:
    """PostgreSQL's files spare most questions. It stops before it steps down, and writes to its pid file as it does."""
    try:
        run = (data / "postmaster.pid").stat().st_mtime_ns
    except FileNotFoundError:
        return False
    if (data / "standby.signal").exists():
        return False
    if time.monotonic() > _led_until.get(run, 0):
        _led_until.clear()
        if ask("/primary")[0] == HTTPStatus.OK:
            _led_until[run] = time.monotonic() + BELIEVED_FOR
    return run in _led_until


def _standbys(leader: dict[str, Any]) -> dict[str, str]:
    login = {"user": "postgres", "sslmode": "verify-full", "sslrootcert": CA, "sslcert": CERTIFICATE}
    with closing(psycopg2.connect(host=leader["host"], connect_timeout=5, sslkey=CERTIFICATE, **login)) as connection:
        (cursor := connection.cursor()).execute("SELECT application_name, sync_state FROM pg_stat_replication")
        return dict(cursor.fetchall())


def is_left_behind(name: str) -> bool:
    """It reaches the leader and receives nothing, while another standby has every commit."""
    members = json.loads(ask("/cluster")[1])["members"]
    leader = next((it for it in members if it["role"] == "leader" and it["name"] != name), None)
    if not leader or json.loads(ask("/patroni")[1])["state"] == "creating replica":
        return False
    return name not in (standbys := _standbys(leader)) and "sync" in standbys.values()


def copy_when_left_behind(name: str) -> None:
    """The leader keeps only so much of its log for a host that is away."""
    looks = 0
    while True:
        time.sleep(LOOK_EVERY)
        before, looks = looks, 0
        with suppress(OSError, HTTPException, ValueError, psycopg2.Error):
            looks = before + 1 if is_left_behind(name) else 0
            if looks >= STALLED_LOOKS:
                print("This standby cannot catch up, and copies the leader's data anew.", flush=True)
                looks = 0
                ask("/reinitialize", '{"force": true}')
