"""Uninstall the chart from a cluster that is no longer used. Its namespaces stay."""

from typing import Any

from ..plugin_utils.contract import Json
from ..plugin_utils.io.action import Action


class ActionModule(Action):
    def act(self, **arguments: Any) -> Json:
        from ..plugin_utils.io.kubernetes import Kubernetes

        if self._task.check_mode:
            return {}
        cluster = Kubernetes(arguments["kubeconfig"])
        return {"changed": cluster.uninstall(arguments["namespaces"], arguments["owner"], data=False)}
