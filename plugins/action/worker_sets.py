"""Wait until Kubernetes has replaced the worker sets' pods, which it does only once the new ones serve."""

from typing import Any

from ..plugin_utils.contract import Json
from ..plugin_utils.io.action import Action


class ActionModule(Action):
    def act(self, **arguments: Any) -> Json:
        from ..plugin_utils.io.kubernetes import Kubernetes

        if not self._task.check_mode:
            Kubernetes(arguments["kubeconfig"]).await_workers(arguments["namespace"], arguments["sets"], serving=True)
        return {}
