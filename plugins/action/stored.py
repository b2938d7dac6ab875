"""Read what a host keeps, or say that it is away."""

import time
from typing import Any

from ..plugin_utils.contract import Json
from ..plugin_utils.io.action import Action


class ActionModule(Action):
    _requires_connection = True

    def act(self, **_: Any) -> Json:
        return self.module_if_there("stored", sent=time.time())
