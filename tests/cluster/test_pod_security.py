"""Our reading of the Pod Security levels, held against the API server's."""

import pytest
from kubernetes import client

from ansible_collections.airflow_hybrid.cluster.images.runtime.src.airflow_hybrid.contract import (
    pod_security,
    pod_template,
)


def sidecar(**more):
    return {"containers": [{"name": "side", **more}]}


ADDITIONS = [
    {},
    sidecar(),
    {"hostNetwork": True},
    {"hostIPC": True},
    {"securityContext": {"fsGroup": 5}},
    {"securityContext": {"runAsUser": 0}},
    {"securityContext": {"seccompProfile": {"type": "Unconfined"}}},
    *(
        {"securityContext": {"sysctls": [{"name": name, "value": "1"}]}}
        for name in ("kernel.msgmax", "net.ipv4.tcp_rmem")
    ),
    {"volumes": [{"name": "v", "nfs": {"server": "files", "path": "/"}}]},
    {"volumes": [{"name": "v", "hostPath": {"path": "/srv"}}]},
    {"volumes": [{"name": "v", "persistentVolumeClaim": {"claimName": "v"}}]},
    sidecar(ports=[{"containerPort": 80, "hostPort": 80}]),
    sidecar(livenessProbe={"tcpSocket": {"host": "elsewhere", "port": 80}}),
    *(
        sidecar(securityContext={"capabilities": {"add": [name]}})
        for name in ("NET_BIND_SERVICE", "CHOWN", "NET_ADMIN")
    ),
    sidecar(securityContext={"capabilities": {"drop": ["NET_RAW"]}}),
    sidecar(securityContext={"privileged": True}),
    sidecar(securityContext={"runAsUser": 0}),
    sidecar(securityContext={"runAsUser": 1000}),
    sidecar(securityContext={"allowPrivilegeEscalation": True}),
    sidecar(securityContext={"appArmorProfile": {"type": "Unconfined"}}),
    *(sidecar(securityContext={"seLinuxOptions": {"type": name}}) for name in ("container_t", "spc_t")),
]


@pytest.mark.parametrize("level", pod_security.LEVELS)
def test_we_refuse_just_the_pods_that_kubernetes_refuses(cluster, level):
    labels = {"pod-security.kubernetes.io/enforce": level}
    namespace = cluster.core.create_namespace({"metadata": {"generateName": "level-", "labels": labels}}).metadata.name
    try:
        cluster.core.create_namespaced_service_account(namespace, {"metadata": {"name": "task"}})
        for addition in ADDITIONS:
            settings = {"image": "any", "kubernetes": {"service_account": "task", "secret": "any", "pod": addition}}
            spec = pod_template.completed(pod_template.pod_template(settings)["spec"], settings)
            try:
                cluster.core.create_namespaced_pod(namespace, {"metadata": {"name": "p"}, "spec": spec}, dry_run="All")
                theirs = ""
            except client.ApiException as error:
                theirs = error.body
            assert not theirs or "violates PodSecurity" in theirs, theirs
            assert bool(pod_security.refusal(spec, level)) == bool(theirs), (addition, theirs)
    finally:
        cluster.core.delete_namespace(namespace)
