"""Whether the control components of this host are well."""

import json
import ssl
import time
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from pathlib import Path

from .container import Container

# The options that say after how many silent seconds a component is unwell.
THRESHOLDS = {
    "scheduler": ("scheduler", "scheduler_health_check_threshold"),
    "triggerer": ("triggerer", "triggerer_health_check_threshold"),
    "dag-processor": ("dag_processor", "health_check_threshold"),
}


def runs_tasks(component: Container) -> bool:
    """Whether it is a scheduler that runs, and runs tasks itself."""
    if component.name != "scheduler" or not component.running():
        return False
    return "LocalExecutor" in json.loads((component.folder / "files/settings.json").read_bytes())["executors"]


def problem(component: Container) -> str:
    if not (running := component.running()):
        return "its container is not running"
    if component.name == "api-server":
        return api_problem(component.folder / "files")
    # The API server knows only the newest heartbeat of all hosts.
    try:
        said = json.loads(Path(f"/proc/{running['State']['Pid']}/root/run/airflow/status.json").read_bytes())
    except OSError:
        return "it has not reported yet"
    section, option = THRESHOLDS[component.name]
    config = json.loads((component.folder / "files/settings.json").read_bytes())["config"]
    silent = time.time() - said["time"] > float(config.get(section, {}).get(option, 30))
    return str(said["problem"]) or ("it has no heartbeat" if silent else "")


def api_problem(files: Path, address: str = "127.0.0.1") -> str:
    """The endpoint answers 200 however ill the cluster is."""
    connection = HTTPConnection(address, 8080, timeout=10)
    if (files / "server.pem").exists():
        context = ssl.create_default_context(cafile=files / "ca.crt")
        connection = HTTPSConnection(address, 8080, timeout=10, context=context)
    try:
        connection.request("GET", "/api/v2/monitor/health")
        health = json.load(connection.getresponse())
    except (OSError, HTTPException, ValueError) as error:
        return f"it does not answer: {error}"
    finally:
        connection.close()
    return "" if health["metadatabase"]["status"] == "healthy" else "it cannot reach the database"
