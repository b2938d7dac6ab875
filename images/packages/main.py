"""The steps of a build. Only `install` runs in a stage that is kept.

add-packages resolve FOLDER...  chooses versions
add-packages build FOLDER...    also downloads and compiles them, into /built
add-packages install FOLDER...  puts those in place, and imports the providers

Each folder holds a request. The last is this image's, and for an extra image the shared one's comes before it.
"""

import json
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from importlib.metadata import distributions
from pathlib import Path

from . import debian, pins
from .pins import Pin
from .request import PackageError, Request, no_login
from .resolve import resolve
from .uv import BuildError, Uv

HOME = Path("/opt/airflow")
BUILT = Path("/built")
LOGINS = Path("/run/secrets/logins")


def main() -> None:
    step, *folders = sys.argv[1:]
    requests = [Request.load(Path(folder, "request.json")) for folder in folders]
    try:
        with tempfile.TemporaryDirectory() as work:
            uv = Uv(
                Path(work),
                options=list(dict.fromkeys(option for request in requests for option in request.options)),
                logins=json.loads(LOGINS.read_bytes()) if LOGINS.exists() else {},
                equip=lambda: debian.install(debian.TOOLS + [it for request in requests for it in request.debian]),
            )
            {"resolve": _resolve, "build": _build, "install": _install}[step](uv, requests)
    except BuildError as error:
        said = [line for line in str(error).splitlines() if line.strip()]
        advice = "If it lacks a header or a tool, add that to airflow_system_packages. Or require another version."
        sys.exit("\n".join([*said[:2], *said[2:][-20:], advice]))
    except PackageError as error:
        sys.exit(str(error))


def _resolve(uv: Uv, requests: list[Request]) -> list[Pin]:
    *shared, request = requests
    below = pins.parse((HOME / "airflow.lock").read_text())
    if shared:
        below = pins.over(below, pins.parse(shared[0].kept if shared[0].settled else (HOME / "added.lock").read_text()))
    BUILT.mkdir(exist_ok=True)
    (BUILT / "added.lock").write_text(lock := resolve(uv, request, below, *shared))
    return list(pins.here(pins.parse(lock)).values())


def _build(uv: Uv, requests: list[Request]) -> None:
    if wanted := _resolve(uv, requests):
        uv.install(wanted, BUILT / "venv")
    for file in _site(BUILT / "venv").glob("*.dist-info/direct_url.json"):
        file.write_text(no_login(file.read_text()))
    (BUILT / "libraries.json").write_text(json.dumps(debian.libraries(_site(BUILT / "venv"))))


def _install(uv: Uv, requests: list[Request]) -> None:
    debian.install(requests[-1].debian + json.loads((BUILT / "libraries.json").read_bytes()))
    added = pins.here(pins.parse((BUILT / "added.lock").read_text()))
    locked = pins.here(pins.parse((HOME / "airflow.lock").read_text()))
    shared = pins.here(pins.parse((HOME / "added.lock").read_text())) if requests[1:] else {}
    if replaced := added.keys() & (locked | shared).keys():
        uv.pip("uninstall", "--quiet", *replaced)
    if added:
        shutil.copytree(BUILT / "venv", sys.prefix, dirs_exist_ok=True, ignore=lambda *_: [".lock"])
        uv.pip("check")
    shutil.copyfile(BUILT / "added.lock", HOME / "added.lock" if not requests[1:] else HOME / "extra.lock")
    (HOME / "installed.txt").write_text(uv.pip("freeze"))
    Path(sys.prefix, ".lock").unlink(missing_ok=True)
    # A move in an extra image can break a provider of the shared one.
    (HOME / "providers.json").write_text(json.dumps(_import_providers({*added, *(shared if replaced else ())})))


def _site(prefix: Path) -> Path:
    return prefix / Path(sysconfig.get_path("purelib")).relative_to(sys.prefix)


def _import_providers(names: set[str]) -> list[str]:
    found = (it for name in sorted(names) for it in distributions(name=name))
    if not (providers := [it.name for it in found if it.entry_points.select(group="apache_airflow_provider")]):
        return []
    with tempfile.TemporaryDirectory() as folder:
        shutil.chown(folder, "airflow")
        done = subprocess.run(
            [sys.executable, "-I", Path(__file__).with_name("imports.py"), "found.json", *providers],
            user="airflow",
            cwd=folder,
            env={"HOME": folder, "AIRFLOW_HOME": folder, "PATH": f"{sys.prefix}/bin:/usr/bin", "LANG": "C.UTF-8"},
            capture_output=True,
            text=True,
            check=False,
        )
        if (file := Path(folder, "found.json")).exists():
            return list(json.loads(file.read_bytes()))
    last = "".join(done.stderr.strip().splitlines()[-1:])
    return [
        f"Python ended with status {done.returncode} while it imported {', '.join(providers)}: {last}\n"
        "  Add them one at a time to find which, and require another version of that one."
    ]
