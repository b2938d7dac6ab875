"""Keeps a Git server that does not answer from holding up the DAG processor."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil
from git.exc import GitCommandError

ANSWER_SECONDS = 15
REST_FACTOR = 4

# For each repository that has failed, until when it is not asked again, and why.
resting: dict[str, tuple[float, GitCommandError]] = {}


@contextmanager
def _ended_when_silent() -> Iterator[None]:
    """Git has no time limit for connecting over HTTP, and its helpers outlive it."""
    done, before = threading.Event(), set(psutil.Process().children())

    def watch() -> None:
        traffic, since = -1, time.monotonic()
        while not done.wait(ANSWER_SECONDS / 10):
            with suppress(psutil.Error):
                gits = set(psutil.Process().children()) - before
                family = [*gits, *(helper for git in gits for helper in git.children(recursive=True))]
                if (now := sum(it.pid + it.io_counters().read_chars for it in family)) != traffic:
                    traffic, since = now, time.monotonic()
                for process in family if time.monotonic() > since + ANSWER_SECONDS else ():
                    process.kill()

    (thread := threading.Thread(target=watch)).start()
    try:
        yield
    finally:
        done.set()
        thread.join()


@contextmanager
def asking(repository: str) -> Iterator[None]:
    """Airflow tries a server again every few seconds, however long each try takes."""
    began = time.monotonic()
    if repository in resting and began < resting[repository][0]:
        raise resting[repository][1].with_traceback(None)
    try:
        with _ended_when_silent():
            yield
    except GitCommandError as error:
        now = time.monotonic()
        if now - began > ANSWER_SECONDS:
            error.stderr = error.stderr or f"No answer in {ANSWER_SECONDS} s."
        resting[repository] = now + REST_FACTOR * (now - began), error
        raise
