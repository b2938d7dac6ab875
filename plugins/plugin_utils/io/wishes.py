"""What the inventory asks of each image's packages, with what airflow_requirements_lock already says of them."""

import hashlib
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from ....images.packages import pins
from ....images.packages.request import Need
from ..contract import Json
from ..fingerprint import fingerprint
from ..refusal import refuse
from . import requirements_lock
from .requirements import Reader


@dataclass(frozen=True)
class Wish:
    # The image's heading in the team's lock.
    title: str
    files: dict[str, Path | bytes]
    logins: dict[str, str]
    # Of all that the choice of versions follows from, and of that with the versions that are kept.
    inputs: str
    id: str
    # Whether the team's lock must be written before this image can be built.
    stale: bool


def gather(cluster: Json, folder: Path, lock: Path) -> tuple[Wish, dict[str, Wish]]:
    """For the shared image, and each extra one. A file that a variable includes is looked for in `folder`."""
    parts = requirements_lock.read(Path(cluster["requirements_lock"])) if cluster["requirements_lock"] else None
    shared = _wish(
        requirements_lock.SHARED, _shared(cluster, folder, lock), hashlib.sha256(lock.read_bytes()).hexdigest(), parts
    )
    extras = {}
    for name, wanted in cluster["extra_images"].items():
        reader = Reader("extra")
        reader.variable(f"airflow_extra_images.{name}", wanted.get("requirements", []), folder)
        reader.request.debian = wanted.get("system_packages", [])
        extras[name] = _wish(f"the extra image {name}", reader, shared.id, parts)
    return shared, extras


def _shared(cluster: Json, folder: Path, lock: Path) -> Reader:
    reader = Reader("user", cluster["wheels_dir"])
    request = reader.request
    request.debian = cluster["system_packages"]
    request.overridden = sorted({canonicalize_name(Requirement(line).name) for line in cluster["package_overrides"]})
    locked = {pin.name for pin in pins.parse(lock.read_text())} if request.overridden else set()
    refuse(
        f"airflow_package_overrides names {name}, which Airflow's lock does not hold. Put it in airflow_requirements."
        for name in request.overridden
        if name not in locked
    )
    for name in ("requirements", "package_overrides"):
        reader.variable(f"airflow_{name}", cluster[name], folder)
    if cluster["requirements_file"]:
        reader.file(Path(cluster["requirements_file"]))
    for wheel in sorted(Path(cluster["wheels_dir"]).glob("*.whl")) if cluster["wheels_dir"] else []:
        request.needs.append(Need(f"{wheel.name.partition('-')[0]} @ {reader.archive(wheel)}", "airflow_wheels_dir"))
    return reader


def _wish(title: str, reader: Reader, below: str, parts: dict[str, requirements_lock.Part] | None) -> Wish:
    """Comments, the order of lines, and which file has them are no inputs."""
    request = reader.request
    request.needs.sort(key=lambda need: need.line)
    lines = [sorted({(it.line, *it.hashes) for it in needs}) for needs in (request.needs, request.constraints)]
    inputs = fingerprint(below, lines, asdict(replace(request, needs=[], constraints=[], debian=[])))
    part = (parts or {}).get(title, requirements_lock.Part())
    request.kept, request.settled = part.text, part.answers(inputs)
    files: dict[str, Path | bytes] = {f"{reader.place}/request.json": request.dump(), **reader.files}
    stale = parts is not None and not request.settled
    return Wish(title, files, reader.logins, inputs, fingerprint(inputs, request.debian, part.seal, stale), stale)
