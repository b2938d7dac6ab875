"""Times site.yml on the lab: with no change, for a change of DAGs, and for a new worker on a bare host."""

import json
import os
import platform
import statistics
import tempfile
from pathlib import Path

from lab import engine
from lab import hosts as lab_hosts
from lab.machine import LOCAL, run, step
from tests.support import hosts
from tests.support.team import Team

ROUNDS = int(os.environ.get("ROUNDS", "3"))


def received(host: str) -> int:
    return int(run("docker", "exec", lab_hosts.container(host), "cat", "/sys/class/net/eth0/statistics/rx_bytes"))


def measure(team: Team, spare: dict[str, str]) -> dict[str, list[float]]:
    figures: dict[str, list[float]] = {}

    def timed(name: str) -> None:
        with step(name):
            figures.setdefault(f"{name} (s)", []).append(team.deploy().succeeds().seconds)

    with step("Deploying"):
        team.deploy().succeeds()
    for _ in range(ROUNDS):
        timed("No change")
        team.change_code()
        before = received("worker1")
        timed("DAG-only release")
        figures.setdefault("All traffic to a worker in that release (kB)", []).append(
            (received("worker1") - before) / 1000
        )
        figures.setdefault("Image bytes new in that release (kB)", []).append(new_image_bytes() / 1000)
    for name in spare:
        team.worker(name)
        timed("Adding a worker")
    return figures


def new_image_bytes() -> int:
    """What a host that has the previous release must download: the manifest and the blobs that differ."""
    record, blobs = hosts.kept("record"), "/var/lib/docker-registry/docker/registry/v2/blobs/sha256"
    sizes = []
    for release in ("previous", "current"):
        digest = record[release]["image"].rpartition(":")[2]
        text = hosts.host("control1").file(f"{blobs}/{digest[:2]}/{digest}/data").content
        manifest = json.loads(text)
        sizes.append({digest: len(text)} | {b["digest"]: b["size"] for b in (manifest["config"], *manifest["layers"])})
    return sum(size for name, size in sizes[1].items() if name not in sizes[0])


def main() -> None:
    engine.connect()
    spare = {f"worker{number}": f"172.29.77.2{number}" for number in range(3, 3 + ROUNDS)}
    names = [lab_hosts.container(name) for name in spare]
    run("docker", "rm", "--force", "--volumes", *names)
    lab_hosts.start(lab_hosts.from_inventory() | spare)
    try:
        with tempfile.TemporaryDirectory() as folder:
            figures = measure(Team.found(Path(folder)), spare)
    finally:
        run("docker", "rm", "--force", "--volumes", *names)
    machine = f"{os.cpu_count()} {platform.machine()} cores"
    (LOCAL / "bench.json").write_text(json.dumps({"machine": machine, "figures": figures}, indent=2))
    print(f"Median (least to most) of {ROUNDS} rounds on {machine}")
    for name, values in figures.items():
        print(f"{name}: {statistics.median(values):.0f} ({min(values):.0f} to {max(values):.0f})")


if __name__ == "__main__":
    main()
