"""The proof run, when the release is unproved or this run started anything."""

from typing import Any

from ..plugin_utils.contract import Json
from ..plugin_utils.io.action import Action
from ..plugin_utils.refusal import refuse


class ActionModule(Action):
    _requires_connection = True

    def act(self, **arguments: Any) -> Json:
        if not (arguments["unproved"] or arguments["started"]) or self._task.check_mode:
            return {"skipped": True}
        question = {"targets": arguments["targets"], "seconds": arguments["seconds"]}
        result = self.module("admin", command="prove", arguments=question)
        refuse([f"The proof run failed.\n{result['msg']}"] if result.get("failed") else [])
        self.say("\n".join(result["answer"]["proved"]))
        return {"changed": True}
