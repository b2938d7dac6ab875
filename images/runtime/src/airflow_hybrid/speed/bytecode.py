"""No task may write to the DAG folder, so each would compile its file and every helper again. The keeper does it once.

A compiled file is named for its source's hash, so it is never stale, and versions share it.
"""

import _imp
import hashlib
import marshal
import sys
from contextlib import suppress
from importlib.machinery import SourceFileLoader
from pathlib import Path
from typing import Any

from ..dags.versions import copies

# The compiler needs some hundred times a source's size, and the keeper has little memory.
LARGEST = 1 << 20


def _place(sha256: str) -> Path:
    return copies.CURRENT.parent / ".bytecode" / f"{sha256}.{sys.implementation.cache_tag}.{sys.flags.optimize}"


def _compiled(source: Path) -> bytes:
    """Empty for a file that is left to the task, which then gives the error."""
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        if source.stat().st_size <= LARGEST:
            return marshal.dumps(compile(source.read_bytes(), source.name, "exec", dont_inherit=True))
    return b""


def keep(tree: Path) -> None:
    """In one thread of the keeper."""
    sources = {_place(it["sha256"]): path for path, it in copies.manifest(tree.name).items() if path.endswith(".py")}
    (draft := _place("draft")).parent.mkdir(exist_ok=True)
    if lacking := sources.keys() - set(draft.parent.iterdir()):
        versions = (copies.manifest(it.stem) for it in tree.parent.glob("*.json"))
        for unused in set(draft.parent.iterdir()) - {_place(it["sha256"]) for v in versions for it in v.values()}:
            unused.unlink()
        for place in lacking:
            draft.write_bytes(_compiled(tree / sources[place]))
            draft.replace(place)


def install(_: str) -> None:
    compile_it = SourceFileLoader.source_to_code

    def source_to_code(self: Any, data: Any, path: Any, **options: Any) -> Any:
        if isinstance(data, bytes) and not options:
            with suppress(OSError, EOFError, ValueError, TypeError):
                code = marshal.loads(_place(hashlib.sha256(data).hexdigest()).read_bytes())
                _imp._fix_co_filename(code, path)  # type: ignore[attr-defined]
                return code
        return compile_it(self, data, path, **options)

    SourceFileLoader.source_to_code = source_to_code
