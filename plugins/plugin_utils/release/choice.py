"""Which release a run puts in place."""

from ..contract import Json, dag_versions, settings
from ..inventory.asked import merged
from ..refusal import PlanError, refuse
from . import record
from .record import Record, Release


def previous(recorded: Record) -> Release:
    if not (earlier := recorded["previous"]):
        raise PlanError("There is no earlier release to return to.")
    if earlier["report"]["schema"] not in {None, recorded["prepared"]["schema"]}:
        raise PlanError(
            f"The database was migrated since release {earlier['id']}, which cannot run on it. "
            "To go back, set the earlier airflow_version and restore the backup from before the upgrade."
        )
    return earlier


def of_image(baked: Json, shared: Json, current: Release | None, deployed: Json, commit: str | None) -> Release:
    """`baked` is what the role `image` returns. Where only the DAGs are new, the running image stays."""
    image, report = baked["image"], baked["report"]
    if current and baked["is_running"]:
        return current
    new = Release(id="", image=image, tags=baked["tags"], shared=shared, report=report, deployed=deployed)
    if "baked" in report and settings.releases_dags(merged(shared["config"], shared["control_config"])):
        new["source"] = image
        new["dags"] = _name(report["baked"]["id"], commit or report["baked"]["commit"], current, deployed)
        if current and "dags" in current and baked["same_base"] and current["report"]["runtime"] == report["runtime"]:
            new["image"], new["tags"] = current["image"], current["tags"]
            new["report"] = report | {"extra_images": current["report"]["extra_images"]}
    return _named(new, current)


def of_dags(version_id: str, current: Release, deployed: Json) -> Release:
    """The running release with another version of the DAG folder. Its report is still to come."""
    name = _name(version_id, deployed["commit"], current, deployed)
    return _named(current | {"dags": name, "source": None, "deployed": deployed}, current)


def _name(version_id: str, commit: str | None, current: Release | None, deployed: Json) -> str:
    if current and record.dags_id(current) == version_id:
        return current["dags"]
    return dag_versions.name(version_id, deployed["by"], commit)


def _named(new: Release, current: Release | None) -> Release:
    new["id"] = record.release_id(new["image"], new["shared"], new.get("dags"))
    return new | {"deployed": current["deployed"]} if current and current["id"] == new["id"] else new


def check_not_rolled_back(release: Release, recorded: Record, force: list[str]) -> None:
    if release["id"] in recorded["rolled_back"] and "rolled_back" not in force:
        refuse([f"Release {release['id']} was rolled back. Change it, or add -e airflow_force=rolled_back."])
