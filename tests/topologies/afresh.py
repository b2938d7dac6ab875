"""A first deploy, whatever the lab ran before.

site.yml refuses to go from some shapes to others, and uninstall.yml needs the inventory that was deployed. New hosts
need neither.
"""

from contextlib import contextmanager

from tests.support import data
from tests.support.waiting import eventually


def delete_namespaces(cluster, *names):
    def left():
        return [it for it in cluster.core.list_namespace().items if it.metadata.name in names]

    for namespace in left():
        if namespace.status.phase == "Active":
            cluster.core.delete_namespace(namespace.metadata.name)
    eventually(lambda: not left(), "namespaces to go", 300)


def clear(cluster, *namespaces):
    data.replace("control1", "db1", "broker1", "worker1", "worker2")
    delete_namespaces(cluster, cluster.namespace, f"{cluster.namespace}-system", *namespaces)


@contextmanager
def bare_lab(cluster, *namespaces):
    """Before and after, the lab's hosts are new, and neither the default namespaces nor these exist."""
    clear(cluster, *namespaces)
    try:
        yield
    finally:
        clear(cluster, *namespaces)


def store_what_a_dag_reads(airflow):
    """Only a first deploy lets reads_at_import.py pass without them."""
    airflow.put("variables", {"key": "greeting", "value": "hello"})
    airflow.put("connections", {"connection_id": "warehouse", "conn_type": "generic"})
