"""Background programs that the lab starts on this machine, each found again by its own process id."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

from lab.machine import AS_ROOT, NAME, SHARED, run, wait_for


@dataclass(frozen=True)
class Daemon:
    name: str

    @property
    def pid_file(self) -> Path:
        return SHARED / f"{self.name}.pid"

    @property
    def log(self) -> Path:
        return SHARED / f"{self.name}.log"

    def pid(self) -> str | None:
        """The process id, unless the file is stale and the id now belongs to something else."""
        try:
            pid = self.pid_file.read_text().strip()
            return pid if NAME in Path("/proc", pid, "cmdline").read_text() else None
        except (FileNotFoundError, ProcessLookupError):
            return None

    def start(self, *command: str | Path) -> None:
        """Run a command that stays in the foreground and names the lab's folder in its arguments."""
        with self.log.open("w") as log:
            process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True
            )
        self.pid_file.write_text(str(process.pid))

    def stop(self) -> None:
        if pid := self.pid():
            run(*AS_ROOT, "sh", "-c", f"kill {pid}")  # The shell has kill; a minimal Debian has no other.
            wait_for(f"{self.name} to stop", lambda: self.pid() is None)
