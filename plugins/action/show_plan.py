"""Show the plan for an inventory. No host is contacted."""

import json
from pathlib import Path
from typing import Any

from ..plugin_utils.contract import Json
from ..plugin_utils.io.action import Action
from ..plugin_utils.plan import report
from ..plugin_utils.refusal import PlanError


class ActionModule(Action):
    def act(self, **arguments: Any) -> Json:
        inventory = arguments["inventory"]
        cluster = inventory["cluster"]
        made = arguments["plan"]
        sizes = [inventory["hosts"][host] for host in inventory["groups"]["workers"]]
        guessed = bool(made["local_slots"]) or not all(
            host["worker_concurrency"] and host["worker_memory"] for host in sizes
        )
        self.say(report.describe(made, cluster, guessed=guessed))
        if cluster["plan_file"]:
            try:
                Path(cluster["plan_file"]).expanduser().write_text(
                    json.dumps(report.public(made, cluster), indent=2, sort_keys=True) + "\n"
                )
            except OSError as error:
                raise PlanError(f"airflow_plan_file cannot be written: {error}") from None
        return {}
