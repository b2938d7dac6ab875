"""The scheduler's Kubernetes client. This is `client_factory`."""

import multiprocessing
import signal
from typing import Any

from airflow.providers.cncf.kubernetes.kube_client import get_kube_client


def create() -> Any:
    # The pod watcher inherits a handler that ignores SIGTERM, and then each stop of the scheduler waits 20 s for it.
    if type(multiprocessing.current_process()).__name__ == "KubernetesJobWatcher":
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
    return get_kube_client()
