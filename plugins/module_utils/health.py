"""What the API server says of the control components."""

import json
from datetime import datetime
from http.client import HTTPConnection, HTTPException

HEARTBEATS = {"scheduler": "scheduler", "triggerer": "triggerer", "dag-processor": "dag_processor"}


def last_seen() -> dict[str, float]:
    """When each healthy component last gave a sign of life. The endpoint answers 200 however ill they are."""
    connection = HTTPConnection("127.0.0.1", 8080, timeout=10)
    try:
        connection.request("GET", "/api/v2/monitor/health")
        health = json.load(connection.getresponse())
    except (OSError, HTTPException, ValueError):
        return {}
    finally:
        connection.close()
    seen = {"api-server": float("inf")} if health["metadatabase"]["status"] == "healthy" else {}
    for component, key in HEARTBEATS.items():
        if health[key]["status"] == "healthy":
            seen[component] = datetime.fromisoformat(health[key][f"latest_{key}_heartbeat"]).timestamp()
    return seen
