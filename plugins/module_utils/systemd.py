"""One systemd unit."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NoReturn

from .host import Host, tail, wait_until


@dataclass
class Unit:
    host: Host
    name: str

    def show(self) -> dict[str, str]:
        names = "ActiveState,SubState,UnitFileState,NeedDaemonReload,NRestarts,ExecMainStartTimestampMonotonic"
        lines = self.host.run("systemctl", "show", f"--property={names}", self.name).splitlines()
        return dict(line.split("=", 1) for line in lines)

    def is_active(self) -> bool:
        return self.show()["ActiveState"] in {"active", "activating", "reloading", "deactivating"}

    def reload_definition(self) -> None:
        if self.show()["NeedDaemonReload"] == "yes" and not self.host.check_mode:
            self.host.run("systemctl", "daemon-reload")

    def enable(self, *, at_boot: bool = True) -> bool:
        """Returns whether it had to be done."""
        self.reload_definition()
        if (needed := (self.show()["UnitFileState"] == "enabled") != at_boot) and not self.host.check_mode:
            self.control("enable" if at_boot else "disable")
        return needed

    def control(self, verb: str) -> None:
        code, _, error = self.host.attempt("systemctl", verb, self.name)
        if code:
            self.fail(f"could not be told to {verb}: {error}")

    def await_ready(self, problem: Callable[[], str], seconds: float) -> None:
        """Wait until there is no problem. A crash ends the wait at once."""

        def ready() -> bool:
            if self.show()["SubState"] in {"auto-restart", "failed"}:
                self.fail("stopped soon after its start")
            return not problem()

        if not wait_until(ready, seconds):
            self.fail(f"is not well after {seconds} s: {problem()}")

    def fail(self, what: str) -> NoReturn:
        journal = self.host.attempt("journalctl", f"--unit={self.name}", "--lines=25", "--output=cat", "--no-pager")[1]
        self.host.fail(f"{self.name} {what}\n{tail(journal)}")
