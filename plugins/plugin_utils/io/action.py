"""The base of this collection's actions, which do the I/O around the plan on the operator's machine."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any

from ansible.errors import AnsibleConnectionFailure
from ansible.plugins.action import ActionBase

from ..contract import Json
from ..refusal import PlanError


def plain(value: object) -> Any:
    """The same data in built-in types, without the tags that would let Ansible template it again."""
    if isinstance(value, Mapping):
        return {plain(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, int | float):
        return int(value) if isinstance(value, int) else float(value)
    return str(value).encode(errors="surrogatepass").decode(errors="surrogatepass")


class Action(ActionBase):  # type: ignore[misc]
    _requires_connection = False

    @abstractmethod
    def act(self, **arguments: Any) -> Json: ...

    def run(self, tmp: None = None, task_vars: Json | None = None) -> Json:
        super().run(tmp, task_vars)
        self.variables = task_vars or {}
        try:
            return {"changed": False, **self.act(**plain(self._task.args))}
        except PlanError as error:
            # The task hides its result because that holds secrets. This one holds none, and must be seen.
            self._task.no_log = False
            return {"failed": True, "msg": str(error)}

    def module(self, name: str, /, **arguments: object) -> Json:
        """Run one of this collection's modules on the task's host."""
        return dict(self._execute_module(f"airflow_hybrid.cluster.{name}", arguments, task_vars=self.variables))

    def module_if_there(self, name: str, /, **arguments: object) -> Json:
        """For a task that runs once, Ansible would end the play at an unreachable host, even when told to ignore it."""
        try:
            return self.module(name, **arguments)
        except AnsibleConnectionFailure as error:
            return {"away": error.message}

    def say(self, text: str) -> None:
        self._display.display(text)
