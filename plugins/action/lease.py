"""Hold the control host's lease until this run's process ends, however it ends."""

import getpass
import os
import socket
import time
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, NoReturn

from ansible import constants
from ansible.errors import AnsibleError

from ..plugin_utils.contract import Json
from ..plugin_utils.fingerprint import fingerprint
from ..plugin_utils.io.action import Action

RENEW_EVERY = 4
LIFE = 30


class ActionModule(Action):
    _requires_connection = True

    def act(self, **_: Any) -> Json:
        if self._task.check_mode:
            return {}
        playbook = os.getppid()
        arguments = {
            "run": fingerprint(socket.gethostname(), playbook, constants.DEFAULT_LOCAL_TMP),
            "holder": f"{getpass.getuser()} on {socket.gethostname()}, since {datetime.now(UTC):%F %T} UTC",
            "life": LIFE,
        }
        result = self.module_if_there("lease", **arguments)
        if result.get("taken") and not os.fork():
            self._keep(result["path"], playbook)
        return result

    def _keep(self, path: str, playbook: int) -> NoReturn:
        try:
            os.setsid()
            # Whoever reads the playbook's output waits until nothing holds it open.
            for stream in (0, 1, 2):
                os.dup2(os.open(os.devnull, os.O_RDWR), stream)
            self._display.verbosity = 0
            while _lives_on(playbook):
                with suppress(AnsibleError):
                    self._low_level_execute_command(f"touch {path}")
            self._low_level_execute_command(f"rm -f {path}")
        finally:
            os._exit(0)


def _lives_on(process: int) -> bool:
    try:
        for _ in range(5 * RENEW_EVERY):
            time.sleep(0.2)
            os.kill(process, 0)
    except ProcessLookupError:
        return False
    return True
