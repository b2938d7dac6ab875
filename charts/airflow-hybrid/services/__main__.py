"""python3 -m services COMMAND"""

import sys
from collections.abc import Callable
from contextlib import suppress

from . import dumps, servers

COMMANDS: dict[str, Callable[..., None]] = {
    "postgresql": servers.postgresql,
    "pgbouncer": servers.pgbouncer,
    "redis": servers.redis,
    "logs": servers.logs,
    "nightly": dumps.nightly,
    "dump": dumps.dump,
    "restore": dumps.restore,
    "resume": dumps.resume,
}

with suppress(KeyboardInterrupt):
    COMMANDS[sys.argv[1]](*sys.argv[2:])
