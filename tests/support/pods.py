"""Task pods as the Kubernetes API shows them."""

import threading
from contextlib import contextmanager

from kubernetes import client, config

from lab.machine import LOCAL
from tests.support.waiting import eventually


class Cluster:
    def __init__(self, namespace="airflow-tasks"):
        self.namespace = namespace
        self.api = config.new_client_from_config(str(LOCAL / "kubeconfig"))
        self.core = client.CoreV1Api(self.api)

    def pods(self, namespace=None):
        """Without the warm ones that have no task yet."""
        return self._list(namespace or self.namespace, "!airflow-hybrid/warm")

    def warm(self):
        return self._list(self.namespace, "airflow-hybrid/warm")

    def _list(self, namespace, selector):
        found = self.core.list_namespaced_pod(namespace, label_selector=selector).items
        return {pod.metadata.name: pod for pod in found}

    @contextmanager
    def recording(self):
        """Every pod that exists meanwhile, by name. None lives for less than a few seconds."""
        seen, done = {}, threading.Event()

        def look():
            while not done.wait(0.5):
                seen.update(self.pods())

        thread = threading.Thread(target=look)
        thread.start()
        try:
            yield seen
        finally:
            done.set()
            thread.join()

    def wait_until_gone(self, name):
        eventually(lambda: name not in self.pods(), f"the pod {name} to be deleted")
