"""A task or a callback sees its run's version of the DAG folder, by whichever way it asks for the folder."""

import os
import sys
from pathlib import Path

from ...contract.settings import CODE, DAGS
from ...tasks import task_environment

FOLDERS = (f"{DAGS}/", f"{task_environment.HOME}/dags/")


def _within(path: object) -> str | None:
    return next((f"{path}/".removeprefix(it) for it in FOLDERS if f"{path}/".startswith(it)), None)


def imported() -> dict[str, Path]:
    """The modules that this process has from the DAG folder, as a plugin's imports are, with their paths in it."""
    # A lazy module would load if it were asked for an attribute.
    spaces = ((name, object.__getattribute__(it, "__dict__")) for name, it in _modules())
    return {name: Path(path) for name, space in spaces if (path := _within(space.get("__file__"))) is not None}


def _modules() -> list[tuple[str, object]]:
    return [(name, it) for name, it in list(sys.modules.items()) if issubclass(type(it), type(sys))]


def forget_imported() -> None:
    if any(_within(place) is not None for place in sys.path_importer_cache):
        tops = {name.partition(".")[0] for name in imported()}
        for name in [name for name in sys.modules if name.partition(".")[0] in tops]:
            del sys.modules[name]
        for place in [place for place in sys.path_importer_cache if _within(place) is not None]:
            del sys.path_importer_cache[place]


def pin(tree: Path) -> None:
    """Only the path /opt/airflow/dags itself is the same for all of a container's processes."""
    from airflow import settings as airflow_settings

    home = task_environment.make_home(tree)

    def moved(place: str) -> str:
        if place.rstrip("/") in {str(CODE), str(task_environment.HOME)}:
            return str(home)
        # Any task can write to that home, and so put a module there.
        if place == str(task_environment.HOME / "config"):
            return str(CODE / "config")
        return place if (rest := _within(place)) is None else str(tree / rest)

    forget_imported()
    sys.path[:] = map(moved, sys.path)
    if places := os.environ.get("PYTHONPATH"):
        os.environ["PYTHONPATH"] = os.pathsep.join(map(moved, places.split(os.pathsep)))
    os.environ.update(AIRFLOW_HOME=str(home), AIRFLOW__CORE__DAGS_FOLDER=str(tree))
    airflow_settings.DAGS_FOLDER = str(tree)
