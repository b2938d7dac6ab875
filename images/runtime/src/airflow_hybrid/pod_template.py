"""The pod that a task gets before its own pod_override is applied."""

from .settings import FOLDER, SPOOL, USER_ID, Json

# The root file system is read-only, so each folder that a task may write to is a volume.
WRITABLE = {"tmp": "/tmp", "home": "/home/airflow", "spool": str(SPOOL)}
NO_EVICTION = {"cluster-autoscaler.kubernetes.io/safe-to-evict": "false", "karpenter.sh/do-not-disrupt": "true"}


def pod_template(settings: Json) -> Json:
    kubernetes = settings["kubernetes"]
    own = dict(kubernetes.get("pod", {}))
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
    return {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": metadata,
        "spec": {
            **own,
            "restartPolicy": "Never",
            "serviceAccountName": kubernetes["service_account"],
            "enableServiceLinks": False,
            "securityContext": {
                "runAsNonRoot": True,
                "runAsUser": USER_ID,
                "runAsGroup": USER_ID,
                "fsGroup": USER_ID,
                "seccompProfile": {"type": "RuntimeDefault"},
            },
            "containers": [container],
            "volumes": [
                {"name": "airflow-settings", "projected": {"sources": secrets, "defaultMode": 0o440}},
                *({"name": f"airflow-{name}", "emptyDir": {}} for name in WRITABLE),
                *own.get("volumes", []),
            ],
        },
    }
