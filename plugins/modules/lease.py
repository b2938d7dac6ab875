#!/usr/bin/python
DOCUMENTATION = """
module: lease
short_description: Take the control host's lease, so that one run at a time changes the cluster
description: The action of the same name renews it for as long as the run lives.
author: The airflow-hybrid maintainers
options:
  run: {description: A name for this run., type: str, required: true}
  holder: {description: Who runs it and where., type: str, required: true}
  life: {description: Seconds after which a lease that was not renewed is free., type: int, required: true}
"""

import fcntl
import time
from contextlib import suppress
from pathlib import Path

from ..module_utils.host import Host

FOLDER = Path("/run/airflow-hybrid-lease")


def live_holder(lease: Path, life: int) -> str | None:
    """Watch it until it is renewed, given up or run out."""
    with suppress(FileNotFoundError):
        renewed = lease.stat().st_mtime
        while time.time() - renewed < life:
            time.sleep(0.2)
            if lease.stat().st_mtime != renewed:
                return lease.read_text()
        lease.unlink()
    return None


def main() -> None:
    host = Host({"run": {"required": True}, "holder": {"required": True}, "life": {"type": "int", "required": True}})
    FOLDER.mkdir(mode=0o700, exist_ok=True)
    ours = FOLDER / f"{host.params['run']}.run"
    with (FOLDER / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        for other in set(FOLDER.glob("*.run")) - {ours}:
            if holder := live_holder(other, host.params["life"]):
                host.fail(f"Another run is changing this cluster: that of {holder}. Wait until it has ended.")
        if taken := not ours.exists():
            ours.write_text(host.params["holder"])
    host.finish(changed=False, taken=taken, path=str(ours))


if __name__ == "__main__":
    main()
