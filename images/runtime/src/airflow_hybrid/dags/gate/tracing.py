"""What one parse reads: which files of its version, and whether anything else that may change meanwhile."""

import os
import resource
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import wraps
from pathlib import Path
from types import CodeType
from typing import Any

import psutil

from ...contract import settings
from ...contract.settings import Json

# These change only with the image or the settings, unless the team has mounted something there.
STILL = tuple(
    f"{it}/"
    for it in (sys.prefix, sys.base_prefix, settings.RUNTIME, settings.CODE, "/usr", "/etc", "/dev", "/proc", "/sys")
)
_NOT_THEIRS = ("/dev/", "/proc/", "/sys/", f"{settings.FOLDER}/", f"{settings.BAKED_DAGS}/")
MOUNTED = tuple(
    place
    for it in psutil.disk_partitions(all=True)
    if it.mountpoint != "/" and not (place := f"{it.mountpoint}/").startswith(_NOT_THEIRS)
)
OUTSIDE = {
    *("socket.connect", "socket.getaddrinfo", "socket.sendto", "sqlite3.connect"),
    *("subprocess.Popen", "os.system", "os.exec", "os.fork", "os.posix_spawn"),
}
VARYING = {
    *("now", "utcnow", "today", "yesterday", "tomorrow", "time", "time_ns", "localtime", "gmtime"),
    *("random", "randint", "choice", "shuffle", "uuid1", "uuid4"),
}
WRITES = os.O_WRONLY | os.O_RDWR


class Trace:
    """For a process that only parses: its hooks are never taken back."""

    def __init__(self, folder: Path, tree: Path, *, read_only: bool) -> None:
        """`folder` is the way by which the parse reaches `tree`, or a folder in it."""
        self._prefixes, self._tree, self._read_only = (f"{folder}/", f"{tree}/"), tree, read_only
        self._read: set[str] = set()
        self._listed: set[str] = set()
        self._outside, self._is_on = "", False
        sys.addaudithook(self._audit)
        sys.meta_path.insert(0, self)
        # Python tells no hook of these.
        for name in ("stat", "lstat", "access"):
            setattr(os, name, self._noting(getattr(os, name)))
        self._monitoring = getattr(sys, "monitoring", None)
        if self._monitoring:
            self._monitoring.use_tool_id(4, __name__)
            self._monitoring.register_callback(4, self._monitoring.events.CALL, self._called)

    def begin(self) -> None:
        self._read, self._listed, self._outside, self._is_on = set(), set(), "", True
        self._modules, self._waits = set(sys.modules), _waits()

    def forget_imported(self) -> None:
        """So that the next parse imports the version's modules again."""
        for name in set(sys.modules) - self._modules:
            if str(getattr(sys.modules[name], "__file__", "")).startswith(self._prefixes):
                del sys.modules[name]

    def went_outside(self, how: str) -> None:
        self._outside = self._outside or how

    def _audit(self, event: str, arguments: Any) -> None:
        if not self._is_on:
            return
        if event == "open" and not isinstance(arguments[0], int):
            self._read.add(path := os.fsdecode(arguments[0]))
            if self._read_only and arguments[2] & WRITES and path.startswith(self._prefixes):
                raise PermissionError(f"The DAG folder is read-only: {path}")
        elif event in {"os.listdir", "os.scandir"} and not isinstance(arguments[0], int):
            # An import lists whole folders, and find_spec knows better what it was after.
            if "importlib" not in sys._getframe(1).f_code.co_filename:
                self._listed.add(os.fsdecode(arguments[0] or "."))
        elif event in OUTSIDE:
            self.went_outside(event)
        elif event == "exec" and self._monitoring and arguments[0].co_filename.startswith(self._prefixes):
            for code in _with_nested(arguments[0]):
                self._monitoring.set_local_events(4, code, self._monitoring.events.CALL)

    def _called(self, _code: CodeType, _offset: int, function: object, _argument: object) -> None:
        if callable(function) and isinstance(name := getattr(function, "__name__", None), str) and name in VARYING:
            self.went_outside(name)

    def _noting(self, function: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(function)
        def noting(path: Any, *arguments: Any, **options: Any) -> Any:
            if self._is_on and isinstance(path, str | bytes | os.PathLike):
                self._read.add(os.fsdecode(path))
            return function(path, *arguments, **options)

        for able in (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks, os.supports_effective_ids):
            if function in able:
                able.add(noting)
        return noting

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> None:
        """A module that is not found matters too, since a later version may have it."""
        for place in path or sys.path:
            if f"{place}/".startswith(self._prefixes):
                base = f"{place}/{name.rpartition('.')[2]}"
                self._read |= {base, f"{base}.py", f"{base}/__init__.py"}

    def end(self) -> Json:
        self._is_on = False
        # Code in C tells no hook of its connections, but it waits for their answers.
        if _waits() > self._waits:
            self.went_outside("a wait")
        new = (getattr(sys.modules.get(name), "__file__", None) or "" for name in set(sys.modules) - self._modules)
        read, listed = self._in_tree(self._read, is_listing=False), self._in_tree(self._listed, is_listing=True)
        # Nor of the files that it opens.
        is_opaque = any(file.endswith(".so") and "lib-dynload" not in file for file in new)
        return {"read": read, "listed": listed, "outside": self._outside, "is_opaque": is_opaque}

    def _in_tree(self, paths: set[str], *, is_listing: bool) -> list[str]:
        found: set[str] = set()
        for given in paths:
            if _is_still(given) and not f"{given}/".startswith(self._prefixes):
                continue
            path = Path(os.path.realpath(given))
            is_on_the_way = not is_listing and any(Path(it).is_relative_to(given) for it in self._prefixes)
            if path.is_relative_to(self._tree):
                found.add(str(path.relative_to(self._tree)))
            elif not (_is_still(str(path)) or is_on_the_way or path == settings.DAG_COPIES):
                self.went_outside(given)
        return sorted(found)


def _is_still(path: str) -> bool:
    return f"{path}/".startswith(STILL) and not f"{path}/".startswith(MOUNTED)


def _waits() -> int:
    return resource.getrusage(resource.RUSAGE_THREAD).ru_nvcsw


def _with_nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _with_nested(constant)
