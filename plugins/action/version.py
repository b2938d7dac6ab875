"""Choose the Airflow to bake. Where the inventory names none, what is already there decides."""

from typing import Any

from ..plugin_utils.action import Action
from ..plugin_utils.common import Json, PlanError, versions
from ..plugin_utils.context import IMAGES

NEWEST = "3.4.1"
# Bakes that left no note in their repository all pushed this tag, and had that default.
UNNOTED = {"tag": "services-f2841525f3a7", "version": "3.3.2"}


class ActionModule(Action):
    _requires_connection = True

    def act(self, **arguments: Any) -> Json:
        """`record` is the cluster's, or None for a bake that knows no cluster."""
        cluster, record = arguments["cluster"], arguments["record"]
        named = cluster["version"]
        if record is not None:
            kept = {"version": versions.airflow_of(record.get("prepared", {}).get("schema")) or NEWEST}
        elif arguments["repository"]:
            first = named if (IMAGES / f"locks/{named}.txt").exists() else NEWEST
            place = {name: arguments[name] for name in ("repository", "logins")}
            if (kept := self.module("default_version", **place, first=first, unnoted=UNNOTED)).get("failed"):
                raise PlanError(kept["msg"])
        else:
            kept = {"version": NEWEST}
        is_named = bool(named or cluster["lock_file"])
        if not (is_named or cluster["image"]) and kept["version"] != NEWEST:
            self.say(f'Airflow stays at {kept["version"]}. To upgrade, set airflow_version: "{NEWEST}".')
        chosen = {"version": named or kept["version"], "version_named": is_named}
        return {"changed": kept.get("changed", False), "chosen": chosen}
