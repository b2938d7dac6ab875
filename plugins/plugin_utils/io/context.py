"""The files that an image is built from, and a tag for each stage that changes only with its inputs."""

import hashlib
import io
import json
import os
import re
import tarfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from ..contract import Json, dag_versions
from ..fingerprint import fingerprint
from ..refusal import refuse
from . import git, wishes
from .wishes import Wish

IMAGES = Path(__file__).resolve().parents[3] / "images"
NEWEST = "3.4.1"
# Users' repositories hold this tag, and a newer chart must find it there. So it does not follow the files' content.
SERVICES_TAG = "services-f2841525f3a7"
MOST_BYTES = 1 << 30
RELEASE = "code/release.json"
BAKED = "code/baked/dags"
FINDINGS = "code/extra-providers.json"
LEFT_OUT = re.compile(
    r"\.(git|hg|svn|venv|tox|idea|vscode|terraform|lab|DS_Store|envrc|\w+_cache|ipynb_checkpoints)"
    r"|__pycache__|.*\.pyc|\.env(\..*)?|.*\.env"
)

Files = dict[str, Path | bytes]


@dataclass(frozen=True)
class Context:
    stages: dict[str, Files]
    tags: dict[str, str]
    # For the shared image's packages, and then for an extra image's own.
    wishes: tuple[Wish, ...] = ()
    # The ids of all but the DAGs, and of the DAGs.
    runtime: str = ""
    dags: str = ""

    def naming(self, extra_images: dict[str, str], findings: list[str]) -> "Context":
        """With the extra images' digests and faults. Those follow from the same inputs, so the tag stays."""
        said = json.loads(_read(self.stages["release"][RELEASE])) | {"extra_images": extra_images}
        more: Files = {RELEASE: _json(said), FINDINGS: json.dumps(findings).encode()}
        return replace(self, stages=self.stages | {"release": self.stages["release"] | more})

    def write(self, archive: Path) -> None:
        """Owners and times are left out, and modes are made alike, so that any checkout gives the same layers."""
        files = {name: content for stage in self.stages.values() for name, content in stage.items()}
        folders = {str(parent) for name in files for parent in Path(name).parents} - {"."}
        with tarfile.open(archive, "w:gz", compresslevel=1) as tar:
            for name in sorted(folders | {"code", "code/baked", BAKED, "code/plugins", "user", "extra"}):
                entry = tarfile.TarInfo(name)
                entry.type, entry.mode = tarfile.DIRTYPE, 0o755
                tar.addfile(entry)
            for name, content in sorted(files.items()):
                entry = tarfile.TarInfo(name)
                entry.size, entry.mode = len(data := _read(content)), _mode(content)
                tar.addfile(entry, io.BytesIO(data))


def gather(cluster: Json, folder: str = ".") -> tuple[Context, dict[str, Context]]:
    """The shared image, and each extra one. `folder` is the inventory's."""
    ours: Files = {name: IMAGES / name for name in ("Dockerfile", "dpkg.cfg", "uv.txt", "with-index")}
    shared, more = wishes.gather(cluster, Path(folder), _lock(cluster))
    stages: dict[str, Files] = {
        "airflow": ours | {"requirements.txt": _lock(cluster)},
        "packages": _tree(IMAGES / "packages", "program/packages") | {"program/add-packages": IMAGES / "add-packages"},
        "runtime": _tree(IMAGES / "runtime", "runtime"),
    }
    code = _tree(cluster["plugins_dir"], "code/plugins")
    if cluster["local_settings_file"]:
        code["code/config/airflow_local_settings.py"] = Path(cluster["local_settings_file"])
    tags, inputs = {}, fingerprint(cluster["base_image"], cluster["image_refresh"])
    for stage, files in stages.items():
        inputs = fingerprint(inputs, _contents(files), shared.id if stage == "packages" else None)
        tags[stage] = f"{stage}-{inputs}-ARCHITECTURE"
    stages["packages"] |= shared.files
    named = bool(cluster["version"] or cluster["lock_file"])
    runtime = fingerprint(inputs, _contents(code), {name: wish.id for name, wish in more.items()}, named)
    code[RELEASE] = _json({"id": runtime, "version_named": named, "extra_images": dict.fromkeys(more)})
    dags = dag_files(cluster)
    version_id = dag_versions.identify(listed := dag_versions.manifest(dags))
    code |= {f"{BAKED}/{name}": file for name, file in dags.items()}
    code[f"{BAKED}.json"] = _json(
        {"id": version_id, "files": listed, "by": git.operator(), "commit": git.of_dags(cluster)}
    )
    release = fingerprint(runtime, version_id)

    extras = {}
    for name, wish in more.items():
        own = fingerprint(inputs, wish.id)
        ids = {"extra": own, "release": fingerprint(release, own)}
        own_tags = {stage: f"{stage}-{it}-ARCHITECTURE" for stage, it in ids.items()}
        extras[name] = Context(stages | {"extra": wish.files, "release": code}, tags | own_tags, (shared, wish))
    tags["release"] = f"release-{release}-ARCHITECTURE"
    return Context(stages | {"release": code}, tags, (shared,), runtime, version_id), extras


def dag_files(cluster: Json) -> dict[str, Path]:
    return {name: file for name, file in _tree(cluster["dags_dir"], ".").items() if isinstance(file, Path)}


def _json(content: Json) -> bytes:
    return json.dumps(content, sort_keys=True).encode()


def services(refresh: str = "") -> Context:
    """The chart's second image. The chart knows its tag."""
    files = _tree(IMAGES / "services", ".") | {"dpkg.cfg": IMAGES / "dpkg.cfg"}
    tag = "-".join([SERVICES_TAG, *[fingerprint(refresh)] * bool(refresh)])
    return Context({"services": files}, {"services": tag})


def team_tests(folder: str) -> Context:
    """The team's tests and pytest, on top of its image."""
    files = _tree(IMAGES / "team-tests", ".") | {"with-index": IMAGES / "with-index"} | _tree(folder, "user")
    return Context({"tests": files}, {"tests": f"tests-{fingerprint(folder)}"})


def roles_id() -> str:
    """It changes with anything that the roles would put on a host."""
    folders = (IMAGES.parent / name for name in ("roles", "plugins/modules", "plugins/module_utils"))
    return fingerprint(*(_contents(_tree(folder, ".")) for folder in folders))


def servers_conf() -> dict[str, str]:
    """What the roles put on hosts as the chart has it in pods."""
    files = [*(IMAGES / "services/conf").iterdir(), *IMAGES.parent.glob("charts/airflow-hybrid/services/*.py")]
    return {file.name: file.read_text().rstrip() for file in files}


def _lock(cluster: Json) -> Path:
    version = cluster["version"] or cluster.get("default_version", NEWEST)
    lock = Path(cluster["lock_file"] or IMAGES / f"locks/{version}.txt")
    if not lock.exists():
        known = ", ".join(sorted(file.stem for file in lock.parent.iterdir()))
        refuse([f"airflow_version {lock.stem} has no lock. There are {known}; docs/releases.md says how to make one."])
    return lock


def _contents(files: Files) -> Json:
    return {name: (hashlib.sha256(_read(content)).hexdigest(), _mode(content)) for name, content in files.items()}


def _read(content: Path | bytes) -> bytes:
    return content if isinstance(content, bytes) else content.read_bytes()


def _mode(content: Path | bytes) -> int:
    return 0o755 if isinstance(content, Path) and content.stat().st_mode & 0o100 else 0o644


def _tree(folder: str | Path | None, place: str) -> Files:
    files: Files = {}
    size = 0
    for file in _walk(Path(folder), ()) if folder else ():
        files[str(place / file.relative_to(str(folder)))] = file
        if (size := size + file.stat().st_size) > MOST_BYTES:
            refuse([f"{folder} holds over {MOST_BYTES >> 20} MiB. Keep data out of the folders that are baked."])
    return files


def _walk(folder: Path, above: tuple[Path, ...]) -> Iterator[Path]:
    """Links are followed, since their targets will not be in the image."""
    if folder.resolve() in above or (folder / "pyvenv.cfg").exists() or (folder / "conda-meta").exists():
        return
    for entry in sorted(folder.iterdir()):
        if LEFT_OUT.fullmatch(entry.name) or LEFT_OUT.fullmatch(os.path.basename(os.path.realpath(entry))):
            continue
        if entry.is_dir():
            yield from _walk(entry, (*above, folder.resolve()))
        elif entry.is_file():
            yield entry
        elif entry.is_symlink() and not entry.name.startswith(".#"):  # Emacs marks an open file with such a link.
            refuse([f"{entry} is a link to something that does not exist. Remove it or mend it."])
