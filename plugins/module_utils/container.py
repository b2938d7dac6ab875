"""A container's folder on a host: the files that it mounts, and what its systemd unit needs to run it."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

from .docker import Docker, local
from .host import STATE, Host, Json, write
from .systemd import Unit

ROOT = Path("/etc/airflow-hybrid")
USER_ID = 50000
DOCKER_SOCKET = "/run/docker.sock"
CONTAINER = {"image": {"required": True}, "files": {"type": "dict", "required": True, "no_log": True}}


def fill(folder: Path, files: dict[str, str]) -> None:
    """Give a folder exactly these files. The container's user reads them; the parent keeps out the host's users."""
    folder.mkdir(exist_ok=True)
    folder.chmod(0o755)
    for name, content in files.items():
        write(folder / name, content, USER_ID if os.geteuid() == 0 else -1)
        # Someone who bakes on a laptop cannot give a file away.
        if os.geteuid():
            (folder / name).chmod(0o644)
    for file in folder.iterdir():
        if file.name not in files:
            file.unlink()


def mounts(name: str, wanted: Json) -> dict[str, str]:
    """Docker's options for the host's folders and devices, as systemd splits them."""
    settings, options = json.loads(wanted["files"]["settings.json"]), []
    given = settings.get("worker", settings)
    for source, target, mode in (mount.split(":") for mount in given.get("mounts", [])):
        options.append(f"--mount=type=bind,source={source},target={target},readonly={int(mode == 'ro')}")
    if settings.get("dag_keeper"):
        options.append(f"--mount=type=bind,source={STATE}/dags/{name},target=/tmp/airflow-dags,readonly=1")
    options += [f"--device={device}" for device in given.get("devices", [])]
    opened = [device for device in given.get("devices", []) if device.startswith("/")]
    if given.get("docker"):
        options.append(f"--mount=type=bind,source={DOCKER_SOCKET},target={DOCKER_SOCKET}")
        opened.append(DOCKER_SOCKET)
    # Each is usually open to one group, such as render or docker.
    options += [f"--group-add={group}" for path in opened if (group := os.stat(path).st_gid)]
    return {"MOUNTS": "'" + " ".join(f'"{option}"' for option in options) + "'"} if options else {}


def on_host(host: Host, pattern: str = "*") -> list["Container"]:
    return [Container(host, file.parent.name) for file in sorted(ROOT.glob(f"{pattern}/unit.env"))]


@dataclass
class Container:
    host: Host
    name: str
    """A control component, or worker-GENERATION."""

    @property
    def folder(self) -> Path:
        return ROOT / self.name

    @property
    def generation(self) -> str | None:
        return self.name.removeprefix("worker-") if self.name.startswith("worker-") else None

    @property
    def unit(self) -> Unit:
        return Unit(self.host, f"airflow-worker@{self.generation}" if self.generation else f"airflow@{self.name}")

    def variables(self) -> dict[str, str]:
        return dict(line.split("=", 1) for line in (self.folder / "unit.env").read_text("utf-8").splitlines())

    def running(self) -> Json | None:
        found = Docker(self.host).inspect("container", f"airflow-{self.name}")
        return found if found and found["State"]["Running"] else None

    def place(self, wanted: Json, **variables: str) -> bool:
        """Fetch the image and write the folder. Returns whether either had to be done."""
        pulled = Docker(self.host).pull(wanted["image"])
        variables = {"IMAGE": local(wanted["image"]), **variables, **mounts(self.name, wanted)}
        env = "".join(f"{name}={value}\n" for name, value in variables.items())
        expected = {self.folder / "files" / name: text.encode() for name, text in wanted["files"].items()}
        expected[self.folder / "unit.env"] = env.encode()
        differs = any(not path.exists() or path.read_bytes() != content for path, content in expected.items())
        if differs and not self.host.check_mode:
            ROOT.mkdir(mode=0o700, exist_ok=True)
            self.folder.mkdir(mode=0o700, exist_ok=True)
            fill(self.folder / "files", wanted["files"])
            write(self.folder / "unit.env", env)
        return pulled or differs

    def status(self) -> Json | None:
        """What a worker last said of itself. Tasks can write there too, so nothing else is taken from it."""
        path = f"/run/airflow-hybrid/{self.name}/status.json"
        try:
            with open(
                path, "rb", opener=lambda name, flags: os.open(name, flags | os.O_NOFOLLOW | os.O_NONBLOCK)
            ) as file:
                said = json.loads(file.read(4096))
            return {
                "mode": str(said["mode"]),
                "busy": int(said["busy"]),
                "problem": str(said["problem"]),
                "time": float(said["time"]),
            }
        except (OSError, ValueError, LookupError, TypeError):
            return None
