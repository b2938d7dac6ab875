"""What Kubernetes' Pod Security levels refuse, so that a release can be refused first."""

from collections.abc import Iterator

from .settings import Json

LEVELS = ("restricted", "baseline", "privileged")
"""From the strictest."""

PLAIN_VOLUMES = {
    *("configMap", "csi", "downwardAPI", "emptyDir", "ephemeral"),
    *("image", "persistentVolumeClaim", "projected", "secret"),
}
USUAL_CAPABILITIES = {
    *("AUDIT_WRITE", "CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL", "MKNOD"),
    *("NET_BIND_SERVICE", "SETFCAP", "SETGID", "SETPCAP", "SETUID", "SYS_CHROOT"),
}
SELINUX_TYPES = {"", "container_t", "container_init_t", "container_kvm_t", "container_engine_t"}
SAFE_SYSCTLS = {"kernel.shm_rmid_forced"} | {
    f"net.ipv4.{name}"
    for name in (
        *("ip_local_port_range", "ip_local_reserved_ports", "ip_unprivileged_port_start", "ping_group_range"),
        *("tcp_fin_timeout", "tcp_keepalive_intvl", "tcp_keepalive_probes", "tcp_keepalive_time"),
        *("tcp_rmem", "tcp_syncookies", "tcp_wmem"),
    )
}

Need = tuple[str, str]
"""The strictest level that allows something, and what that is."""


def refusal(spec: Json, level: str) -> str:
    """The rest of a sentence about a pod with this spec, or nothing if the level admits it."""
    refused = [(LEVELS.index(least), what) for least, what in _needs(spec) if LEVELS.index(least) > LEVELS.index(level)]
    if not refused:
        return ""
    return (
        f"has {', '.join(dict.fromkeys(what for _, what in refused))}, which the Pod Security level {level} refuses. "
        f"Do without, or set airflow_kubernetes_pod_security to {LEVELS[max(refused)[0]]}."
    )


def _needs(spec: Json) -> Iterator[Need]:
    yield from (("privileged", name) for name in ("hostNetwork", "hostPID", "hostIPC") if spec.get(name))
    for volume in spec.get("volumes", []):
        for kind in volume.keys() - PLAIN_VOLUMES - {"name"}:
            yield "privileged" if kind == "hostPath" else "baseline", f'the {kind} volume "{volume.get("name")}"'
    shared = spec.get("securityContext") or {}
    yield from _context(shared)
    for name in {it.get("name") for it in shared.get("sysctls") or ()} - SAFE_SYSCTLS:
        yield "privileged", f"the sysctl {name}"
    for container in (*spec.get("initContainers", []), *spec["containers"]):
        yield from ((level, f'{what} in "{container["name"]}"') for level, what in _container(container, shared))


def _context(context: Json) -> Iterator[Need]:
    """What both a pod and a container can say."""
    for name in ("seccompProfile", "appArmorProfile"):
        if (context.get(name) or {}).get("type") == "Unconfined":
            yield "privileged", f"an unconfined {name}"
    labels = context.get("seLinuxOptions") or {}
    if labels.get("user") or labels.get("role") or (labels.get("type") or "") not in SELINUX_TYPES:
        yield "privileged", "seLinuxOptions of its own"
    if context.get("runAsUser") == 0 or context.get("runAsNonRoot") is False:
        yield "baseline", "the user root"


def _container(container: Json, shared: Json) -> Iterator[Need]:
    context = container.get("securityContext") or {}
    yield from _context(context)
    if context.get("privileged"):
        yield "privileged", "privileged"
    if (context.get("procMount") or "Default") != "Default":
        yield "privileged", "an unmasked /proc"
    if any(port.get("hostPort") for port in container.get("ports") or ()):
        yield "privileged", "a hostPort"
    probes = [container.get(f"{kind}Probe") for kind in ("startup", "readiness", "liveness")]
    for action in filter(None, [*probes, *(container.get("lifecycle") or {}).values()]):
        if isinstance(action, dict) and (action.get("httpGet") or action.get("tcpSocket") or {}).get("host"):
            yield "privileged", "a probe or hook of another host"

    capabilities = context.get("capabilities") or {}
    for name in sorted(set(capabilities.get("add") or ()) - {"NET_BIND_SERVICE"}):
        yield "baseline" if name in USUAL_CAPABILITIES else "privileged", f"the capability {name}"
    if "ALL" not in (capabilities.get("drop") or ()):
        yield "baseline", "capabilities that are not all dropped"
    if context.get("allowPrivilegeEscalation") is not False:
        yield "baseline", "privilege escalation"
    for name in ("runAsNonRoot", "seccompProfile"):
        if name not in shared | context:
            yield "baseline", f"no {name}"
