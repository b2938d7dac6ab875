"""Make Airflow's users, roles, Connections, Variables and pools those of the inventory or the chart's values."""

import base64

from ..contract.kubeconfig import kubeconfig
from ..contract.settings import Json
from ..db import objects


def run(
    *, wanted: Json, pod_operator: Json | None = None, take_over: bool = False, remove: bool = True, dry: bool = False
) -> Json:
    if pod_operator:
        wanted["connections"] = wanted["connections"] | {"kubernetes_default": _connection(**pod_operator)}
    return objects.sync(wanted, take_over=take_over, remove=remove, dry=dry)


def _connection(*, namespace: str, token: str, server: Json, ca: str = "") -> Json:
    """What KubernetesPodOperator uses when a task names no other Connection."""
    trust = {"certificate-authority-data": base64.b64encode(ca.encode()).decode()} if ca else {}
    extra = {"namespace": namespace, "kube_config": kubeconfig(server | trust, token)}
    return {"conn_type": "kubernetes", "description": "For KubernetesPodOperator", "extra": extra}
