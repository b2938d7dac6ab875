"""Runs the named benchmarks on the lab, or all of them. Each leaves JSON and a plot in .lab/bench."""

import sys
import tempfile
from pathlib import Path

from lab import engine
from lab.machine import LOCAL

from . import chart, dag_releases, deploy, dev, failover, fleet, growth, speed
from .figures import Figures

PARTS = {
    "speed": speed.measure,
    "chart": chart.measure,
    "dags": dag_releases.measure,
    "dev": dev.measure,
    "growth": growth.measure,
    "deploy": deploy.measure,
    "fleet": fleet.measure,
    "failover": failover.measure,
}


def main() -> None:
    if unknown := set(sys.argv[1:]) - PARTS.keys():
        raise SystemExit(f"There is no benchmark {', '.join(unknown)}. Choose from: {' '.join(PARTS)}")
    engine.connect()
    (results := LOCAL / "bench").mkdir(exist_ok=True)
    for name in sys.argv[1:] or PARTS:
        with tempfile.TemporaryDirectory() as folder:
            PARTS[name](Path(folder, "team"), figures := Figures())
        figures.save(results / name)


main()
