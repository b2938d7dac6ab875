"""Print the status table, and fail if anything in it is skewed or unwell."""

from typing import Any

from ..plugin_utils import record, status
from ..plugin_utils.action import Action
from ..plugin_utils.common import Json, refuse


class ActionModule(Action):
    def act(self, **arguments: Any) -> Json:
        stored = arguments["stored"]
        roster = (stored["roster"] or {}).get("workers", {})
        table, problems = status.describe(
            arguments["inventory"],
            self.facts(),
            record.load(stored["record"]),
            roster,
            arguments["live"],
            stored["secrets"],
        )
        self.say(table)
        refuse(problems)
        return {}
