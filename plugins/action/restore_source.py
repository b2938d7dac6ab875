"""Choose the backup to restore, or refuse."""

from pathlib import Path
from typing import Any

from ansible import constants

from ..plugin_utils import backups
from ..plugin_utils.action import Action
from ..plugin_utils.common import Json


class ActionModule(Action):
    def act(self, **arguments: Any) -> Json:
        path, host = backups.choose(arguments["inventory"], self.facts(), arguments["stored"], arguments["copy"])
        self.say(f"Restoring {path or 'the secrets and the record'}" + (f" from {host}" if host else ""))
        if host:
            return {"host": host, "remote": path, "file": f"{constants.DEFAULT_LOCAL_TMP}/backup.tar.age"}
        return {"host": None, "remote": None, "file": path and str(Path(path).expanduser().absolute())}
