"""Adds up the StatsD lines that Airflow sends to the background process, over the loopback address."""

import os
import re
import socket
import time
from typing import NoReturn

from ..contract.settings import Json

SOCKET = "AIRFLOW_HYBRID_STATSD_SOCKET"
MOST_SERIES = 20_000
GAUGE_LIFE = 900
LINE = re.compile(r"airflow\.([^,]+)((?:,\w+=[^,]*)*):([+-]?)([0-9]+(?:\.[0-9]*)?(?:e[+-]?[0-9]+)?)\|(c|g|ms)")


def divert(config: Json) -> dict[str, str]:
    """Opens the socket, and returns Airflow's options. A team's own collector is left as it is."""
    if {"statsd_on", "statsd_datadog_enabled", "otel_on"} & config.get("metrics", {}).keys():
        return {}
    (listener := socket.socket(type=socket.SOCK_DGRAM)).bind(("127.0.0.1", 0))
    options = {"on": "True", "host": "127.0.0.1", "port": str(listener.getsockname()[1]), "influxdb_enabled": "True"}
    variables = {f"AIRFLOW__METRICS__STATSD_{name.upper()}": value for name, value in options.items()}
    return variables | {"AIRFLOW__METRICS__LEGACY_NAMES_ON": "False", SOCKET: str(listener.detach())}


class Totals:
    def __init__(self) -> None:
        self._series: dict[tuple[str, str, str], tuple[float, float]] = {}

    def listen(self) -> NoReturn:
        listener = socket.socket(fileno=int(os.environ[SOCKET]))
        while True:
            for line in listener.recv(65535).decode(errors="replace").splitlines():
                self.add(line)

    def add(self, line: str) -> None:
        if not (found := LINE.fullmatch(line)):
            return
        path, tags, sign, number, kind = found.groups()
        name, value = "airflow_" + re.sub(r"[^a-z0-9_]", "_", path.lower()), float(sign + number)
        if kind == "g":
            self._put(name, "gauge", tags, value, relative=bool(sign))
        elif kind == "c":
            self._put(f"{name}_total", "counter", tags, value)
        else:
            self._put(f"{name}_seconds_sum", "counter", tags, value / 1000)
            self._put(f"{name}_seconds_count", "counter", tags, 1)

    def _put(self, name: str, kind: str, tags: str, value: float, *, relative: bool = True) -> None:
        if (key := (name, kind, tags)) in self._series or len(self._series) < MOST_SERIES:
            self._series[key] = value + relative * self._series.get(key, (0, 0))[0], time.monotonic()

    def samples(self) -> list[Json]:
        """A gauge that Airflow no longer sends, such as that of a deleted pool, goes."""
        found = []
        for (name, kind, tags), (value, last) in self._series.copy().items():
            if kind == "gauge" and time.monotonic() - last > GAUGE_LIFE:
                del self._series[name, kind, tags]
            else:
                labels = dict(tag.split("=", 1) for tag in tags.split(",")[1:])
                found.append({"name": name, "kind": kind, "labels": labels, "value": value})
        return found
