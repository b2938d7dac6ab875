"""What every module does on a host: run commands, write files, wait, and fail with a cause."""

import grp
import json
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

from ansible.module_utils.basic import AnsibleModule

Json = dict[str, Any]

STATE = Path("/var/lib/airflow-hybrid")
# A broker is ours while it has our certificate.
BROKERS = {"redis-server": "/etc/redis/airflow.pem", "rabbitmq-server": "/etc/rabbitmq/airflow.pem"}


class QuietModule(AnsibleModule):  # type: ignore[misc]
    def log(self, msg: str, log_args: Json | None = None) -> None:
        """Ansible would write the arguments to the journal, and it misses a secret that its quoting has changed."""


class Host:
    def __init__(self, arguments: Json) -> None:
        self.module = QuietModule(argument_spec=arguments, supports_check_mode=True)
        self.params: Json = self.module.params
        self.check_mode: bool = self.module.check_mode

    def attempt(self, *command: str | Path, **options: object) -> tuple[int, str, str]:
        words = [str(word) for word in command]
        code, out, err = self.module.run_command(words, expand_user_and_vars=False, **options)
        return code, out.strip(), err.strip()

    def run(self, *command: str | Path, **options: object) -> str:
        code, out, err = self.attempt(*command, **options)
        if code:
            self.fail(f"{' '.join(map(str, command[:2]))} failed: {tail(err or out)}")
        return out

    def fail(self, message: str) -> NoReturn:
        self.module.fail_json(msg=message)
        raise AssertionError

    def finish(self, *, changed: bool, started: bool = False, **result: object) -> None:
        """`started` asks for a proof run."""
        facts = {"ansible_facts": {"hybrid_started": True}} if started else {}
        self.module.exit_json(changed=changed, **facts, **result)


def tail(text: str, lines: int = 30) -> str:
    return "\n".join(line[:400] for line in text.splitlines()[-lines:])


def read_kept(name: str) -> tuple[Json | None, int]:
    """The secrets, the record or the roster, and its serial number."""
    if not (file := STATE / f"{name}.json").exists():
        return None, 0
    content = json.loads(file.read_bytes())
    return content, content.pop("serial", 0)


def write(path: Path, content: str, owner: int = -1, reader: str = "") -> None:
    """Replace a file in one step. Only its owner can read it, and the group `reader`."""
    draft = path.with_name(f".{path.name}")
    with open(draft, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(content.encode())
        os.fchown(file.fileno(), owner, grp.getgrnam(reader).gr_gid if reader else owner)
        os.fchmod(file.fileno(), 0o640 if reader else 0o600)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


def wait_until(ready: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not ready():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.5)
    return True
