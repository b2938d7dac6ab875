"""Print the status table, and fail if anything in it is skewed or unwell."""

from typing import Any

from ..plugin_utils.contract import Json
from ..plugin_utils.io.action import Action
from ..plugin_utils.refusal import refuse
from ..plugin_utils.release import record, status


class ActionModule(Action):
    def act(self, **arguments: Any) -> Json:
        stored = arguments["stored"]
        roster = (stored["roster"] or {}).get("workers", {})
        table, problems = status.describe(
            stored["inventory"],
            arguments["facts"],
            record.load(stored["record"]),
            roster,
            arguments["live"],
            stored["secrets"],
        )
        self.say(table)
        refuse(problems)
        return {}
