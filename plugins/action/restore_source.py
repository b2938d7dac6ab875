"""Choose the backup to restore, or refuse."""

from pathlib import Path
from typing import Any

from ansible import constants

from ..plugin_utils.contract import Json
from ..plugin_utils.io.action import Action
from ..plugin_utils.plan import backups


class ActionModule(Action):
    def act(self, **arguments: Any) -> Json:
        path, host, with_database = backups.choose(
            arguments["inventory"], arguments["facts"], arguments["stored"], arguments["copy"]
        )
        what = path if with_database else "the secrets and the record" + (f" of {path}" if path else "")
        if with_database and (time := arguments["inventory"]["cluster"]["restore_to"]):
            what = f"the archive's database at {time}, with the secrets and the record of {path}"
        self.say(f"Restoring {what}" + (f" from {host}" if host else ""))
        chosen = {"host": host, "with_database": with_database}
        if host:
            return chosen | {"remote": path, "file": f"{constants.DEFAULT_LOCAL_TMP}/backup.tar.age"}
        return chosen | {"remote": None, "file": path and str(Path(path).expanduser().absolute())}
