"""For the chart: make each key that is missing, in Secrets that Helm does not own and so never removes."""

import base64
import secrets
from collections.abc import Callable
from datetime import UTC, datetime
from http import HTTPStatus
from typing import Any

from cryptography.fernet import Fernet
from kubernetes import client, config

from ..contract import certificates, settings
from ..contract.settings import Json

PASSWORDS = (
    *("admin", "database", "scaler", "broker", "jwt", "session"),
    *("log-writer", "log-reader", "metrics", "reporter"),
)


def run(*, release: str, namespace: str, task_namespace: str, servers: dict[str, list[str]]) -> Json:
    """`servers` has the names of each certificate. A key that the user gave is mounted here."""
    config.load_incluster_config()
    api = client.CoreV1Api()
    # Argo CD takes whatever has the label app.kubernetes.io/instance for its own, and prunes it.
    labels = {"app.kubernetes.io/name": "airflow-hybrid", "airflow-hybrid/release": release}
    metadata = {"name": f"{release}-keys", "labels": labels}

    keys = _keep(api, "secret", namespace, metadata, lambda kept: _complete(kept, release, servers))
    public = {"ca.crt": keys["ca.crt"]}
    _keep(api, "config_map", namespace, metadata | {"name": f"{release}-ca"}, lambda _: public)
    if task_namespace:
        writer = settings.read_secret("log-writer") if _is_given("log-writer") else keys["log-writer"]
        _keep(api, "secret", task_namespace, metadata, lambda _: public | {"log-writer": writer})
    return {}


def _is_given(name: str) -> bool:
    return (settings.FOLDER / name).exists()


def _complete(kept: dict[str, str], release: str, servers: dict[str, list[str]]) -> dict[str, str]:
    now = datetime.now(UTC)
    made = {name: secrets.token_hex(32 if name == "jwt" else 20) for name in PASSWORDS}
    made["fernet"] = Fernet.generate_key().decode()
    keys = {name: value for name, value in made.items() if not _is_given(name)} | kept
    if not {"ca.crt", "ca.key"} <= kept.keys():
        ca = certificates.issue(f"airflow-hybrid {release}", now)
        keys = {name: value for name, value in keys.items() if not name.endswith(".pem")}
        keys |= {"ca.crt": ca["certificate"], "ca.key": ca["key"]}
    for name in servers.keys() - keys.keys():
        issued = certificates.issue(name, now, servers[name], {"certificate": keys["ca.crt"], "key": keys["ca.key"]})
        keys[name] = issued["key"] + issued["certificate"]
    return keys


def _keep(
    api: Any, kind: str, namespace: str, metadata: Json, change: Callable[[dict[str, str]], dict[str, str]]
) -> dict[str, str]:
    """Of two Jobs at once, one is refused for its stale version, and then finds the other's keys."""
    field = "stringData" if kind == "secret" else "data"
    try:
        found = getattr(api, f"read_namespaced_{kind}")(metadata["name"], namespace)
    except client.ApiException as error:
        if error.status != HTTPStatus.NOT_FOUND:
            raise
        getattr(api, f"create_namespaced_{kind}")(namespace, {"metadata": metadata, field: (wanted := change({}))})
        return wanted
    kept = found.data or {}
    if kind == "secret":
        kept = {name: base64.b64decode(value).decode() for name, value in kept.items()}
    if (wanted := change(kept)) != kept or "app.kubernetes.io/instance" in (found.metadata.labels or {}):
        body = {"metadata": metadata | {"resourceVersion": found.metadata.resource_version}, field: wanted}
        getattr(api, f"replace_namespaced_{kind}")(metadata["name"], namespace, body)
    return wanted
