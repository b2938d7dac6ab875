"""What a team asks of one image. The bake writes it as JSON, and the build reads it."""

import json
import re
from dataclasses import asdict, dataclass, field
from pathlib import Path


class PackageError(Exception):
    """The image cannot be built. The text says why, and what to do."""


@dataclass(frozen=True)
class Need:
    """One requirement, or a bare address. `where` is the variable, or the file and line, that has it."""

    line: str
    where: str
    hashes: list[str] = field(default_factory=list)


@dataclass
class Request:
    needs: list[Need] = field(default_factory=list)
    constraints: list[Need] = field(default_factory=list)
    # Arguments for uv.
    options: list[str] = field(default_factory=list)
    overridden: list[str] = field(default_factory=list)
    debian: list[str] = field(default_factory=list)
    # This image's part of airflow_requirements_lock, and whether it was resolved for this very request.
    kept: str = ""
    settled: bool = False

    def dump(self) -> bytes:
        return json.dumps(asdict(self), sort_keys=True).encode()

    @classmethod
    def load(cls, file: Path) -> "Request":
        said = json.loads(file.read_bytes())
        return cls(**said | {name: [Need(**it) for it in said[name]] for name in ("needs", "constraints")})


def no_login(text: str) -> str:
    return re.sub(r"(?<=://)[^/\s]*@", "", text)
