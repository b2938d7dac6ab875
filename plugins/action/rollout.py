"""Choose the release, say what it changes, and work out the steps that put it in place."""

import getpass
from datetime import UTC, datetime
from typing import Any

from ..plugin_utils.contract import Json, versions
from ..plugin_utils.fingerprint import fingerprint
from ..plugin_utils.io.action import Action, plain
from ..plugin_utils.plan import report
from ..plugin_utils.refusal import PlanError, refuse
from ..plugin_utils.release import gate, record, rollout
from ..plugin_utils.release.record import Record, Release


class ActionModule(Action):
    def act(self, **arguments: Any) -> Json:
        site, stored, purpose = arguments["site"], arguments["stored"], arguments["site"]["purpose"]
        inventory, plan = arguments["inventory"], site["plan"]
        baked = None if site["rotate"] else self._baked(plan["control"])
        cluster, recorded = inventory["cluster"], record.load(stored["record"])

        if purpose == "rollback":
            release = _previous(recorded)
        elif purpose == "deploy" and baked:
            release = _new(baked, cluster, recorded, site["commits"])
        elif current := recorded["current"]:
            release = current
        else:
            raise PlanError("Nothing is deployed yet. Run site.yml for all hosts.")
        if purpose == "deploy" and not baked and not site["rotate"]:
            self.say(f"{plan['control']} is left out by --limit, so release {release['id']} stays.")
        if purpose != "undo":
            if release["id"] in recorded["rolled_back"] and "rolled_back" not in cluster["force"]:
                refuse([f"Release {release['id']} was rolled back. Change it, or add -e airflow_force=rolled_back."])
            wanted, present = release["report"]["schema"], recorded["prepared"].get("schema")
            # An earlier bake did not say whether its version was named.
            named = release["report"].get("version_named", True) or cluster["version"] == versions.airflow_of(wanted)
            refuse(filter(None, [versions.refusal(wanted, present, named=named)]))
            if not self._task.check_mode:
                refuse(rollout.missing_images(plan, release))
            if not cluster["skip_checks"]:
                refuse(gate.problems(release["report"], plan))

        running = [it["image"] for known in self.facts().values() if known for it in known["containers"].values()]
        there = rollout.Cluster(recorded, site["secrets"], (stored["roster"] or {}).get("workers", {}), running)
        steps = rollout.make(plan, release, there, site["pull_logins"], purpose)
        if steps["record_holding"] and plan["database"] not in plan["keepers"]:
            refuse(["An upgrade takes a backup, so --limit must not leave out the database host."])
        # A commit that changes nothing here is no newer than its parent.
        if baked and steps["record_after"] != recorded:
            steps["record_after"]["commits"] = recorded["commits"] | site["commits"]
        if cluster["skip_checks"] and steps["unproved"]:
            steps["record_after"]["proved"] = None
        if steps["at_risk"]:
            steps["at_risk"]["seconds"] = cluster["release_wait"]
        for line in report.release_changes(plan, release, recorded["current"]):
            self.say(line)
        copies = [known["record"] for host, known in self.facts().items() if known and host in plan["keepers"]]
        return dict(steps) | {"record_is_unsaved": any(copy != fingerprint(steps["record_before"]) for copy in copies)}

    def _baked(self, control: str) -> Json | None:
        """What the image role left on the control host, if it ran."""
        there = self.variables["hostvars"][control]
        if "image_gate" not in there:
            return None
        baked, pushed = plain(there["image_baked"]), plain(there["image_pushed"])
        return {
            "image": pushed.get("image", baked["image"]),
            "tags": baked["tags"],
            "report": plain(there["image_gate"]["report"]),
        }


def _previous(recorded: Record) -> Release:
    if not (previous := recorded["previous"]):
        raise PlanError("There is no earlier release to return to.")
    if previous["report"]["schema"] not in {None, recorded["prepared"]["schema"]}:
        raise PlanError(
            f"The database was migrated since release {previous['id']}, which cannot run on it. "
            "To go back, set the earlier airflow_version and restore the backup from before the upgrade."
        )
    return previous


def _new(baked: Json, cluster: Json, recorded: Record, commits: dict[str, list[str]]) -> Release:
    shared = record.shared_settings(cluster)
    name = record.release_id(baked["image"], shared)
    if (current := recorded["current"]) and current["id"] == name:
        return current | {"image": baked["image"], "report": baked["report"]}
    deployed = {
        "by": getpass.getuser(),
        "at": datetime.now(UTC).isoformat(timespec="seconds"),
        "commit": next((history[0] for history in commits.values()), None),
    }
    return Release(
        id=name, image=baked["image"], tags=baked["tags"], shared=shared, report=baked["report"], deployed=deployed
    )
