"""What a benchmark has measured, as text, JSON and a plot."""

import json
import os
import platform
import statistics
from pathlib import Path

from matplotlib.figure import Figure

ROUNDS = int(os.environ.get("ROUNDS", "3"))


class Figures:
    def __init__(self) -> None:
        self._values: dict[str, dict[str, list[float]]] = {}

    def add(self, name: str, side: str, value: float) -> None:
        print(f"{name}, {side}: {value:.2f}", flush=True)
        self._values.setdefault(name, {}).setdefault(side, []).append(value)

    def save(self, path: Path) -> None:
        machine = f"{os.cpu_count()} {platform.machine()} cores"
        path.with_suffix(".json").write_text(json.dumps({"machine": machine, "figures": self._values}, indent=2))
        plot = Figure(figsize=(7, 0.5 + 0.9 * len(self._values)), layout="constrained")
        plot.suptitle(title := f"Median (least to most) on {machine}")
        print(title)
        rows = plot.subplots(len(self._values), squeeze=False)
        for (axes,), (name, sides) in zip(rows, self._values.items(), strict=True):
            for side, values in sides.items():
                least, middle, most = min(values), statistics.median(values), max(values)
                print(f"{name}, {side}: {middle:.1f} ({least:.1f} to {most:.1f})")
                bar = axes.barh(side, middle, xerr=[[middle - least], [most - middle]])
                axes.bar_label(bar, fmt="%.1f", padding=3)
            axes.set_title(name, loc="left", fontsize="medium")
            axes.set(xticks=[], frame_on=False)
            axes.invert_yaxis()
        plot.savefig(path.with_suffix(".png"))
