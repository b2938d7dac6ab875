"""Before anything depends on it, try the way from the cluster to the image and to the control host."""

import json
from typing import Any

from ..plugin_utils.action import Action
from ..plugin_utils.common import Json, refuse


class ActionModule(Action):
    def act(self, **arguments: Any) -> Json:
        from ..plugin_utils import pod_probe
        from ..plugin_utils.kubernetes import Kubernetes

        if self._task.check_mode:
            return {"skipped": True}
        scheduler = json.loads(arguments["scheduler"]["files"]["settings.json"])
        refuse(pod_probe.problems(Kubernetes(arguments["kubeconfig"]).core, scheduler, arguments["seconds"]))
        return {}
