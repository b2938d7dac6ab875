"""Keeps the team's environment from changing what it was not meant for: our own calls, and the options' text."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

from ..contract.settings import FOLDER, Json


def without_proxy(environment: dict[str, str], settings: Json) -> dict[str, str]:
    """A proxy is for the tasks' own traffic. Libraries differ in which of the two spellings they read."""
    if not any(
        value for name, value in environment.items() if name.lower() in {"https_proxy", "all_proxy", "http_proxy"}
    ):
        return {}
    listed = [host.strip() for name in ("no_proxy", "NO_PROXY") for host in environment.get(name, "").split(",")]
    hosts = ["*"] if "*" in listed else filter(None, [*listed, *_our_hosts(environment, settings)])
    return dict.fromkeys(("no_proxy", "NO_PROXY"), ",".join(dict.fromkeys(hosts)))


def _our_hosts(environment: dict[str, str], settings: Json) -> Iterator[str | None]:
    yield from ("localhost", "127.0.0.1")
    yield from (urlsplit(url).hostname for url in settings.get("gateways", [settings["control"]]))
    if cluster := environment.get("KUBERNETES_SERVICE_HOST"):
        yield from (cluster, "kubernetes.default.svc")
    if (kubeconfig := FOLDER / "kubeconfig").exists():
        yield from (
            urlsplit(it["cluster"]["server"]).hostname for it in json.loads(kubeconfig.read_bytes())["clusters"]
        )


def literal_options(environment: dict[str, str]) -> dict[str, str]:
    if not any("$" in value for name, value in environment.items() if name.startswith("AIRFLOW__")):
        return {}
    folders = str(Path(__file__).with_name("literal")), environment.get("PYTHONPATH")
    return {"PYTHONPATH": os.pathsep.join(filter(None, folders))}
