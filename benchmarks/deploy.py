"""Times site.yml: with no change, for a change of DAGs or of a plugin, and for a new worker on a bare host."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lab import hosts as lab_hosts
from lab.machine import run, step
from tests.support.team import Team, address

from .figures import ROUNDS, Figures


@contextmanager
def spare_workers(count: int) -> Iterator[list[str]]:
    """Bare hosts, from worker3 on."""
    names = [f"worker{number}" for number in range(3, 3 + count)]
    remove = "docker", "rm", "--force", "--volumes", *map(lab_hosts.container, names)
    run(*remove)
    try:
        lab_hosts.start(lab_hosts.from_inventory() | {name: address(name) for name in names})
        yield names
    finally:
        run(*remove)


def timed(team: Team) -> float:
    with step("site.yml"):
        return float(team.deploy().succeeds().seconds)


def measure(folder: Path, figures: Figures) -> None:
    timed(team := Team.found(folder))
    for _ in range(ROUNDS):
        figures.add("site.yml (s)", "no change", timed(team))
        team.change_code()
        figures.add("site.yml (s)", "DAG-only release", timed(team))
        team.change_runtime()
        figures.add("site.yml (s)", "runtime release", timed(team))
    with spare_workers(ROUNDS) as names:
        for name in names:
            team.worker(name)
            figures.add("site.yml (s)", "adding a worker", timed(team))
