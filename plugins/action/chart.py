"""Install the chart where it differs from the plan, and return the logins that it makes.

kubernetes.core.helm cannot drive Helm 4 in the Ansible release that Python 3.11 gets.
"""

from typing import Any

from ..plugin_utils.contract import Json
from ..plugin_utils.io.action import Action


class ActionModule(Action):
    def act(self, **arguments: Any) -> Json:
        from ..plugin_utils.io.kubernetes import Kubernetes

        cluster, namespace, values = Kubernetes(arguments["kubeconfig"]), arguments["namespace"], arguments["values"]
        changed = not cluster.is_current(namespace, values)
        if changed and not self._task.check_mode:
            cluster.install(namespace, values)
            cluster.await_workers(namespace, values["hosted"]["workers"], serving=False)
        own = values["podOperator"]["namespace"]
        return {
            "changed": changed,
            "scheduler_files": {"kubeconfig": cluster.scheduler_kubeconfig(namespace)},
            "pod_operator": cluster.pod_operator(namespace, own) if own else None,
        }
