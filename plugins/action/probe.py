"""Before anything depends on it, try the way from the cluster to the image and to the control host."""

import json
from typing import Any

from ..plugin_utils.contract import Json
from ..plugin_utils.io.action import Action
from ..plugin_utils.refusal import PlanError, refuse


class ActionModule(Action):
    def act(self, **arguments: Any) -> Json:
        from kubernetes.client import ApiException
        from urllib3.exceptions import HTTPError

        from ..plugin_utils.io import pod_probe
        from ..plugin_utils.io.kubernetes import Kubernetes

        if self._task.check_mode:
            return {"skipped": True}
        scheduler = json.loads(arguments["scheduler"]["files"]["settings.json"]) | {"control": arguments["gateway"]}
        try:
            refuse(pod_probe.problems(Kubernetes(arguments["kubeconfig"]).core, scheduler, arguments["seconds"]))
        except (ApiException, HTTPError) as error:
            raise PlanError(f"The cluster of airflow_kubeconfig did not let a pod be tried: {error}") from None
        return {}
