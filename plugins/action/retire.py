"""Before an uninstall: refuse hosts of another cluster, and remove the chart."""

from typing import Any

from ..plugin_utils.contract import Json
from ..plugin_utils.io.action import Action
from ..plugin_utils.plan import registries, run_checks, topology
from ..plugin_utils.refusal import refuse


class ActionModule(Action):
    def act(self, **arguments: Any) -> Json:
        inventory, facts = arguments["inventory"], arguments["facts"]
        cluster, owner = inventory["cluster"], (arguments["stored"]["secrets"] or {}).get("cluster")
        refuse(run_checks.owners(inventory, facts, owner, arguments["stored"]["former"]))
        refuse(
            f"{host} cannot be reached or is left out by --limit, so nothing was removed. Take it out of the inventory."
            for host in inventory["hosts"]
            if not facts.get(host)
        )
        changed = False
        kubeconfig = cluster["kubeconfig"] or cluster["former_kubeconfig"]
        if kubeconfig and owner and not self._task.check_mode:
            from ..plugin_utils.io.kubernetes import Kubernetes

            changed = Kubernetes(kubeconfig).uninstall(topology.namespaces(cluster), owner, cluster["uninstall_data"])
        # A host without this cluster's mark holds nothing of it, except a node's trust in the registry.
        groups = {
            host: [
                name
                for name in topology.groups_of(host, inventory)
                if (known or {})["owner"] or name == "kubernetes_nodes"
            ]
            for host, known in facts.items()
        }
        own = registries.of_gateways(inventory).values()
        return {"changed": changed, "groups": groups, "registries": [*own, registries.any_gateway(inventory)]}
