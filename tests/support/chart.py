"""A team that has only Kubernetes: its images, and its releases of the chart."""

import base64
import json
import re
import shutil
import subprocess
from contextlib import contextmanager, suppress
from functools import partial

import requests
import yaml
from kubernetes import client

from lab.machine import CHECKOUT, LOCAL
from tests.shared.routing import SETTINGS
from tests.support import hosts
from tests.support.airflow import Airflow
from tests.support.pods import Cluster
from tests.support.waiting import eventually

CHART = CHECKOUT / "charts/airflow-hybrid"
REGISTRY = f"{hosts.CONTROL_ADDRESS}:5000"
# The one that site.yml fills, so that the bake finds its stages there.
REPOSITORY = "airflow"
DAGS = CHECKOUT / "tests/dags"


def first_release(folder):
    """A checkout of the commit whose stored data is format 1."""
    folder.mkdir()
    subprocess.run(
        ["tar", "-xC", folder], input=subprocess.check_output(["git", "-C", CHECKOUT, "archive", "086d94f"]), check=True
    )
    return folder


def bake(folder, version="first", dags=DAGS, *, checkout=CHECKOUT, repository=REPOSITORY, **more):
    """`make image` with the test DAGs, into the lab's registry. Returns the values for that image."""
    dags = shutil.copytree(dags, folder / "dags")
    (dags / "helpers").mkdir(exist_ok=True)
    (dags / "helpers/version.py").write_text(f'VERSION = "{version}"\n')
    passwords = hosts.kept("secrets")["passwords"]
    settings = {name: list(map(str, SETTINGS[name])) for name in ("airflow_requirements", "airflow_system_packages")}
    settings |= {
        "airflow_env": {"AWKWARD": "for the gate"},
        "airflow_package_ca_file": "/etc/ssl/certs/ca-certificates.crt",
        "airflow_registry_username": "registry-push",
        "airflow_registry_password": passwords["registry-push"],
    }
    (folder / "bake.json").write_text(json.dumps(settings | more))
    with hosts.registry_on_loopback() as registry:
        words = f"REPOSITORY={registry}/{repository}", f"DAGS={dags}", f"SETTINGS={folder}/bake.json"
        printed = hosts.command("make", "image", "--old-file=tools", *words, cwd=checkout).succeeds().output
    (digest,) = re.findall(r"@(sha256:\w{64})", printed)
    extras = dict(re.findall(r"^ +([\w-]+): (sha256:\w{64})$", printed, re.MULTILINE))
    return {
        "image": {"repository": f"{REGISTRY}/{repository}", "digest": digest} | ({"extras": extras} if extras else {}),
        "registryLogins": [{"registry": REGISTRY, "username": "registry-pull", "password": passwords["registry-pull"]}],
    }


class Release:
    def __init__(self, name, namespace, folder, values):
        """Its namespace is new, and lets only restricted pods in."""
        self.name, self.namespace, self.folder, self.values = name, namespace, folder, values
        self.cluster = Cluster(f"{namespace}-{name}-tasks")
        self.core = self.cluster.core
        if namespace not in self._namespaces():
            labels = {"pod-security.kubernetes.io/enforce": "restricted"}
            self.core.create_namespace({"metadata": {"name": namespace, "labels": labels}})

    def _namespaces(self):
        return {namespace.metadata.name for namespace in self.core.list_namespace().items}

    def helm(self, *arguments, **options):
        place = f"--kubeconfig={LOCAL}/kubeconfig", f"--namespace={self.namespace}"
        return hosts.command("helm", *arguments, *place, **options)

    def kubectl(self, *arguments, **options):
        place = f"--kubeconfig={LOCAL}/kubeconfig", f"--namespace={self.namespace}"
        return hosts.command("kubectl", *place, *arguments, **options)

    def with_values(self, verb, *arguments, chart=CHART, **options):
        (self.folder / "values.yaml").write_text(yaml.safe_dump(self.values, allow_unicode=True))
        return self.helm(verb, self.name, chart, f"--values={self.folder}/values.yaml", *arguments, **options)

    @contextmanager
    def changing(self):
        """It gets its values back afterwards."""
        values = dict(self.values)
        try:
            yield
        finally:
            self.values = values
            self.with_values("upgrade", "--wait").succeeds()
            eventually(lambda: not self.pods(leaving=True), "the old pods to leave")

    def remove(self):
        """The workers would finish a failed test's tasks first."""
        self.helm("uninstall", self.name, "--ignore-not-found")
        self.kubectl("delete", "deployments,statefulsets,jobs,pods,pvc", self._selector("--selector="), "--now")
        self.kubectl("delete", "secret", f"{self.name}-keys")
        with suppress(client.ApiException):
            self.core.delete_namespace(self.cluster.namespace)

    def _selector(self, before=""):
        return f"{before}app.kubernetes.io/instance={self.name}"

    def pods(self, component=None, *, leaving=False):
        """By name, those that run and are, or are not, being replaced."""
        selector = self._selector(f"app.kubernetes.io/component={component}," if component else "")
        found = self.core.list_namespaced_pod(self.namespace, label_selector=selector).items
        return {
            pod.metadata.name: pod
            for pod in found
            if pod.status.phase == "Running" and bool(pod.metadata.deletion_timestamp) == leaving
        }

    def rolls_out(self):
        def is_done(it):
            counts = {it.status.replicas, it.status.updated_replicas, it.status.ready_replicas}
            return it.status.observed_generation == it.metadata.generation and counts == {it.spec.replicas or None}

        listed = partial(client.AppsV1Api(self.cluster.api).list_namespaced_deployment, label_selector=self._selector())
        eventually(lambda: all(map(is_done, listed(self.namespace).items)), "the rollout", 300)

    def inside(self, pod, *command, container=None):
        words = [f"--container={container}"] if container else []
        return self.kubectl("exec", "--quiet", pod, *words, "--", *command).succeeds().output

    def give_secret(self, name, **data):
        """Returns the value `secrets` for these keys."""
        self.kubectl("delete", "secret", name, "--ignore-not-found")
        self.core.create_namespaced_secret(self.namespace, {"metadata": {"name": name}, "stringData": data})
        return {key: {"name": name, "key": key} for key in data}

    def keys(self):
        def read(secret):
            data = self.core.read_namespaced_secret(secret, self.namespace).data
            return {key: base64.b64decode(value).decode() for key, value in data.items()}

        given = self.values.get("secrets", {})
        return read(f"{self.name}-keys") | {key: read(it["name"])[it["key"]].rstrip("\n") for key, it in given.items()}

    def address(self, service):
        found = self.core.read_namespaced_service(f"{self.name}-{service}", self.namespace).spec
        return f"{found.cluster_ip}:{found.ports[0].port}"

    def ca_file(self):
        (self.folder / "ca.crt").write_text(self.keys()["ca.crt"])
        return str(self.folder / "ca.crt")

    def log_in(self, url, dags=DAGS, but=frozenset()):
        """It waits for the files in `dags`, `but` those that hold no DAG."""
        ca_file = self.ca_file()
        # kube-proxy routes to a pod some time after it is ready.
        eventually(lambda: _is_routed(url, ca_file), "the Service to reach the API server", 60)
        airflow = Airflow(url, self.keys()["admin"], ca_file)
        # The DAG processor is ready before it has read every file.
        eventually(lambda: _dag_files(dags) - but <= _files_read(airflow), "the DAGs")
        return airflow

    @contextmanager
    def forwarded(self, dags=DAGS, but=frozenset()):
        """Airflow on a port of this machine, as `kubectl port-forward` gives it."""
        with hosts.on_loopback(hosts.NODE_ADDRESS, self.address("api-server")) as address:
            yield self.log_in(f"https://{address}", dags, but)


def _is_routed(url, ca_file):
    with suppress(requests.ConnectionError):
        return requests.get(f"{url}/api/v2/version", verify=ca_file, timeout=30).ok


def _dag_files(folder):
    return {file.name for file in (*folder.glob("*.py"), *folder.glob("examples/*.py"))}


def _files_read(airflow):
    """Without the task side, a file that has a pod task gives an error."""
    names = [dag["fileloc"] for dag in airflow.call("GET", "/dags")["dags"]]
    names += [error["filename"] for error in airflow.call("GET", "/importErrors")["import_errors"]]
    return {name.rpartition("/")[2] for name in names}
