"""Make Airflow's objects those of the inventory, and say which changed. The module's own result holds their secrets."""

from typing import Any

from ..plugin_utils.contract import Json
from ..plugin_utils.inventory import objects
from ..plugin_utils.io.action import Action
from ..plugin_utils.refusal import PlanError


class ActionModule(Action):
    _requires_connection = True

    def act(self, **arguments: Any) -> Json:
        cluster = arguments["cluster"]
        question = {
            "wanted": objects.wanted(cluster),
            "pod_operator": arguments["pod_operator"],
            "take_over": "objects" in cluster["force"],
            "remove": arguments["remove"] or self._task.check_mode,
            "dry": self._task.check_mode,
        }
        result = self.module("admin", command="sync", arguments=question, container=arguments["container"])
        if result.get("failed"):
            hint = "\nTo take it over, add -e airflow_force=objects." * ("take it over" in result["msg"])
            raise PlanError(result["msg"] + hint)
        # In check mode, a new release has no image to ask yet.
        answer = result.get("answer", {"changes": [], "left": False})
        for change in answer["changes"]:
            self.say(change)
        return {"changed": bool(answer["changes"]), "left": answer["left"]}
