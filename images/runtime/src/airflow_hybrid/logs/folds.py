"""The UI folds away what Airflow logs before and after a task. That must hide nothing that the task printed.

A printed line gets its time when the supervisor reads it, so a task's last lines often sort into the fold after them.
"""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

FOLDS = {"::group::Pre Execute", "::group::Post Execute"}
END = "::endgroup::"
LONGEST_FOLD = 1000


def _is_printed(line: Any) -> bool:
    return getattr(line, "logger", None) in {"task.stdout", "task.stderr"}


def unfolded(log: Iterable[Any]) -> Iterator[Any]:
    """The same lines, without the two marks of each such fold that holds a printed line."""
    lines = iter(log)
    for first in lines:
        if first.event not in FOLDS or _is_printed(first):
            yield first
            continue
        inside, end = [], []
        for line in islice(lines, LONGEST_FOLD):
            if line.event == END and not _is_printed(line):
                end.append(line)
                break
            inside.append(line)
        yield from inside if any(map(_is_printed, inside)) else chain([first], inside, end)
