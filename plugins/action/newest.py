"""Choose the newest of what the hosts keep, and name those that are away."""

import time
from typing import Any

from ..plugin_utils.contract import Json
from ..plugin_utils.io.action import Action
from ..plugin_utils.release import kept


class ActionModule(Action):
    def act(self, **arguments: Any) -> Json:
        answers = {it["item"]: it for it in arguments["results"] if "serials" in it}
        for result in (it for it in arguments["results"] if "away" in it):
            self._display.warning(result["away"])
        stored = kept.newest(arguments["inventory"], answers, arguments["in_run"], time.time_ns() // 1_000_000)
        for host in stored["inventory"]["away"]:
            self._display.warning(
                f"{host} cannot be reached. This run goes on without it: run site.yml when it is back."
            )
        return stored
