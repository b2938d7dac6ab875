"""The pod that a task gets before its own pod_override is applied, and what every pod is given after that."""

from copy import deepcopy

from .settings import FOLDER, SPOOL, USER_ID, Json

# The root file system is read-only, so each folder that a task may write to is a volume.
WRITABLE = {"tmp": "/tmp", "home": "/home/airflow", "spool": str(SPOOL)}
# As much as on a worker. Kubernetes' own is 64Mi.
SHARED_MEMORY = {"name": "airflow-shm", "emptyDir": {"medium": "Memory", "sizeLimit": "1Gi"}}
NO_EVICTION = {"cluster-autoscaler.kubernetes.io/safe-to-evict": "false", "karpenter.sh/do-not-disrupt": "true"}
IDENTITY = {
    "runAsNonRoot": True,
    "runAsUser": USER_ID,
    "runAsGroup": USER_ID,
    "fsGroup": USER_ID,
    "seccompProfile": {"type": "RuntimeDefault"},
}


def pod_template(settings: Json) -> Json:
    kubernetes = settings["kubernetes"]
    own = deepcopy(kubernetes.get("pod", {}))
    metadata = {"labels": own.pop("labels", {}), "annotations": NO_EVICTION | own.pop("annotations", {})}
    secrets = [{"secret": {"name": kubernetes[name]}} for name in ("secret", "keys_secret") if name in kubernetes]
    container = {
        "name": "base",
        "image": settings["image"],
        "imagePullPolicy": "IfNotPresent",
        "terminationMessagePolicy": "FallbackToLogsOnError",
        **{name: own.pop(name) for name in ("env", "envFrom", "resources") if name in own},
        "securityContext": {
            "allowPrivilegeEscalation": False,
            "readOnlyRootFilesystem": True,
            "capabilities": {"drop": ["ALL"]},
        },
        "volumeMounts": [
            {"name": "airflow-settings", "mountPath": str(FOLDER), "readOnly": True},
            *({"name": f"airflow-{name}", "mountPath": path} for name, path in WRITABLE.items()),
            *own.pop("volumeMounts", []),
        ],
    }
    # As Kubernetes' own sidecars. Airflow would merge a second container with the second of a pod_override.
    if sidecars := [it | {"restartPolicy": "Always"} for it in own.pop("containers", [])]:
        own["initContainers"] = [*own.get("initContainers", []), *sidecars]
    spec = {
        "serviceAccountName": kubernetes["service_account"],
        "enableServiceLinks": False,
        **own,
        "restartPolicy": "Never",
        "securityContext": _identity(own),
        "containers": [container],
        "volumes": [
            {"name": "airflow-settings", "projected": {"sources": secrets, "defaultMode": 0o440}},
            *({"name": f"airflow-{name}", "emptyDir": {}} for name in WRITABLE),
            *own.get("volumes", []),
        ],
    }
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}


def completed(spec: Json, settings: Json) -> Json:
    """With what the team and the task have left unsaid, so that a plain sidecar passes the level restricted."""
    spec = deepcopy(spec)
    spec["securityContext"] = shared = _identity(spec)
    for container in (*spec.get("initContainers", []), *spec["containers"]):
        container.setdefault("image", spec["containers"][0]["image"])
        context = _with_root_allowed(container.get("securityContext") or {})
        capabilities = context.get("capabilities") or {}
        if (shared | context)["runAsNonRoot"] and not context.get("privileged"):
            context["capabilities"] = {"drop": ["ALL"]} | capabilities
            # Kubernetes refuses that capability without escalation.
            context.setdefault("allowPrivilegeEscalation", "CAP_SYS_ADMIN" in capabilities.get("add", []))
        container["securityContext"] = context

    mounts = spec["containers"][0].setdefault("volumeMounts", [])
    if not any(mount["mountPath"].rstrip("/") == "/dev/shm" for mount in mounts):
        mounts.append({"name": SHARED_MEMORY["name"], "mountPath": "/dev/shm"})
        spec.setdefault("volumes", []).append(SHARED_MEMORY)

    # Our account brings the logins for the image, but only to a pod that uses it and names none itself.
    kubernetes, logins = settings["kubernetes"], spec.get("imagePullSecrets", [])
    if logins or spec.get("serviceAccountName") != kubernetes["service_account"]:
        ours = [{"name": name} for name in kubernetes["pull_secrets"]]
        spec["imagePullSecrets"] = [*logins, *(login for login in ours if login not in logins)]
    return spec


def _identity(spec: Json) -> Json:
    return IDENTITY | _with_root_allowed(spec.get("securityContext") or {})


def _with_root_allowed(context: Json) -> Json:
    return {"runAsNonRoot": False} | context if context.get("runAsUser") == 0 else context
