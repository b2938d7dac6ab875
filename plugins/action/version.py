"""The Airflow to bake where the inventory names none. What is already there decides."""

from typing import Any

from ..plugin_utils.contract import Json, versions
from ..plugin_utils.io.action import Action
from ..plugin_utils.io.context import IMAGES, NEWEST
from ..plugin_utils.refusal import PlanError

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
        if not (named or cluster["lock_file"] or cluster["image"]) and kept["version"] != NEWEST:
            self.say(f'Airflow stays at {kept["version"]}. To upgrade, set airflow_version: "{NEWEST}".')
        return {"changed": kept.get("changed", False), "default": kept["version"]}
