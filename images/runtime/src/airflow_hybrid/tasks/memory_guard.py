"""Ends the task that uses the most memory, with all its processes, just before its worker reaches the limit.

The kernel would take the largest single process, which may be the worker's own, or in Kubernetes the whole container.
"""

import os
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from mmap import PAGESIZE
from pathlib import Path

import psutil

from . import task_family

# On a host, the cgroup that all generations of the worker share.
SHARED = Path("/run/airflow-memory")
OWN = Path("/sys/fs/cgroup")
# Bytes a second that one core can fill, at the most.
FILLING = 4 << 30
LEAST_MARGIN = 128 << 20
# Of memory.stat, on each version of cgroups.
HELD_V1 = ("total_rss", "total_shmem")
HELD_V2 = ("anon", "shmem", "pagetables", "kernel_stack", "slab_unreclaimable")


class Cgroup:
    def __init__(self, folder: Path) -> None:
        self._is_v2 = (folder / "memory.max").exists()
        self._folder = folder / "memory" if (folder / "memory").is_dir() else folder

    def limit(self) -> float:
        text = (self._folder / ("memory.max" if self._is_v2 else "memory.limit_in_bytes")).read_text()
        return float(text.replace("max", "inf"))

    def used(self) -> int:
        """Without the caches, which the kernel gives back by itself."""
        words = (self._folder / "memory.stat").read_text().split()
        figures = dict(zip(words[::2], words[1::2], strict=True))
        return sum(int(figures.get(name, 0)) for name in (HELD_V2 if self._is_v2 else HELD_V1))

    def dies_whole(self) -> bool:
        """Whether the kernel would kill every process at once, as Kubernetes has it do."""
        return self._is_v2 and (self._folder / "memory.oom.group").read_text().strip() == "1"


def keep_watching() -> None:
    own = Cgroup(OWN)
    whole = Cgroup(SHARED) if SHARED.exists() else own
    fastest, pointed_at = FILLING * min(psutil.cpu_count() or 1, 8), 0.0
    can_point, can_pause = not own.dies_whole(), _is_alone()
    while True:
        limit, used = whole.limit(), whole.used()
        room = limit - max(LEAST_MARGIN, min(limit / 20, 8 * LEAST_MARGIN)) - used
        # Where two generations share the limit, the one that uses more gives way.
        if used > limit / 2 and 2 * own.used() >= used:
            if room < 0 and _end_largest(limit, can_pause):
                continue
            if can_point and abs(used - pointed_at) > limit / 50:
                _point_at_largest()
                pointed_at = used
        time.sleep(min(max(room / fastest, 0.002), 1))


def _is_alone() -> bool:
    """Whether the only processes that we can signal are this container's."""
    return os.getuid() != 0 and Path("/proc/1/cgroup").read_text() == Path("/proc/self/cgroup").read_text()


@contextmanager
def _everything_paused() -> Iterator[None]:
    """Finding the largest task takes longer than filling the margin, and one call stops them all."""
    os.kill(-1, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(-1, signal.SIGCONT)


def _point_at_largest() -> None:
    """Should the kernel be faster, it then takes one of that task's programs. Airflow's own forks cannot be marked."""
    families, usual = task_family.families(), Path("/proc/self/oom_score_adj").read_text()
    largest, _ = _largest(families)
    for task, members in families.items():
        for pid in members:
            with suppress(OSError), open(f"/proc/{pid}/oom_score_adj", "w") as file:
                file.write("1000" if task == largest else usual)


def _largest(families: dict[int, list[int]]) -> tuple[int, int]:
    sizes = ((task, sum(map(_size, members))) for task, members in families.items())
    return max(sizes, key=lambda it: it[1], default=(0, 0))


def _end_largest(limit: float, can_pause: bool) -> bool:
    with _everything_paused() if can_pause else nullcontext():
        task, size = _largest(task_family.families())
        if size:
            with suppress(OSError):
                task_family.note(task).write_text(
                    f"The task was ended because its worker ran out of memory, at a limit of {int(limit) >> 20} MiB. "
                    f"With its processes it used {size >> 20} MiB, the most of any task there."
                )
            ended, deadline = task_family.end(task), time.monotonic() + 10
    if not size:
        # No task is to blame, and the worker must get on between the pauses.
        time.sleep(0.2)
        return False
    # Until they have given their memory back, the next largest would look guilty too.
    while time.monotonic() < deadline and any(map(_is_dying, ended)):
        time.sleep(0.02)
    return True


def _size(pid: int) -> int:
    """What it holds that is not a file's."""
    with suppress(OSError, ValueError), open(f"/proc/{pid}/statm", "rb", buffering=0) as file:
        _, resident, shared, *_ = map(int, file.read().split())
        return (resident - shared) * PAGESIZE
    return 0


def _is_dying(pid: int) -> bool:
    """Its memory is back once it is a zombie."""
    with suppress(psutil.Error):
        return bool(psutil.Process(pid).status() != psutil.STATUS_ZOMBIE)
    return False


if __name__ == "__main__":
    keep_watching()
