"""The pod that a task gets before its own pod_override is applied."""

from .settings import FOLDER, SPOOL, USER_ID, Json

# The root file system is read-only, so each folder that a task may write to is a volume.
WRITABLE = {"tmp": "/tmp", "home": "/home/airflow", "spool": str(SPOOL)}


def pod_template(settings: Json) -> Json:
    kubernetes = settings["kubernetes"]
    container = {
        "name": "base",
        "image": settings["image"],
        "imagePullPolicy": "IfNotPresent",
        "securityContext": {
            "allowPrivilegeEscalation": False,
            "readOnlyRootFilesystem": True,
            "capabilities": {"drop": ["ALL"]},
        },
        "volumeMounts": [
            {"name": "airflow-settings", "mountPath": str(FOLDER), "readOnly": True},
            *({"name": f"airflow-{name}", "mountPath": path} for name, path in WRITABLE.items()),
        ],
    }
    return {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {
            "annotations": {
                "cluster-autoscaler.kubernetes.io/safe-to-evict": "false",
                "karpenter.sh/do-not-disrupt": "true",
            }
        },
        "spec": {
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
                {"name": "airflow-settings", "secret": {"secretName": kubernetes["secret"], "defaultMode": 0o440}},
                *({"name": f"airflow-{name}", "emptyDir": {}} for name in WRITABLE),
            ],
        },
    }
