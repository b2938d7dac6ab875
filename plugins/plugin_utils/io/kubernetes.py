"""The operator's side of the Kubernetes cluster: Helm, and the few objects that a run reads."""

import base64
import json
import shutil
import subprocess
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from yaml import YAMLError

from ..contract import Json, kubeconfig
from ..fingerprint import fingerprint
from ..inventory.task_pods import HELM_RELEASE
from ..refusal import PlanError, refuse

try:
    from kubernetes import client, config
    from urllib3.exceptions import HTTPError
except ImportError:
    raise PlanError("airflow_kubeconfig needs the Python package kubernetes, installed beside Ansible.") from None

CHART = Path(__file__).resolve().parents[3] / "charts/airflow-hybrid"


class Kubernetes:
    def __init__(self, file: str) -> None:
        self._kubeconfig = file
        try:
            self._api = config.new_client_from_config(file, persist_config=False)
        except (config.ConfigException, YAMLError) as error:
            # A YAML error would quote the file, keys and all.
            why = "it is not YAML" if isinstance(error, YAMLError) else error
            raise PlanError(f"airflow_kubeconfig, {file}, cannot be used: {why}") from None
        self.core = client.CoreV1Api(self._api)

    def _get(self, kind: str, *names: str, verb: str = "read", **options: str) -> Json | None:
        try:
            found: Json = getattr(self.core, f"{verb}_{kind}")(*names, **options, _request_timeout=20).to_dict()
        except client.ApiException as error:
            if error.status == 404:
                return None
            raise PlanError(f"The cluster of airflow_kubeconfig refuses to show {names[0]}: {error.reason}.") from None
        except HTTPError as error:
            raise PlanError(f"The cluster of airflow_kubeconfig cannot be reached: {error}") from None
        return found

    def problems(self, namespaces: Json, owner: Json) -> Iterator[str]:
        if not shutil.which("helm"):
            yield "airflow_kubeconfig is set, and helm is not on the PATH. Install Helm 3 or 4."
        if not self._api.configuration.verify_ssl:
            yield "airflow_kubeconfig skips TLS verification. Give it the cluster's certificate-authority."
        if namespaces.get("existing"):
            yield from self._problems_as_guest(namespaces, owner)
        elif not self._may_create_namespaces():
            yield (
                "The user of airflow_kubeconfig may not create namespaces. Have two made, name them in "
                "airflow_kubernetes_namespace and airflow_kubernetes_release_namespace, and turn "
                "airflow_kubernetes_create_namespaces off."
            )
        elif namespace := self._get("namespace", namespaces["namespace"]):
            labels = namespace["metadata"]["labels"] or {}
            if labels.get("airflow-hybrid/cluster-id") != owner["id"]:
                whose = labels.get("airflow-hybrid/cluster")
                yield (
                    f"The namespace {namespaces['namespace']} belongs to "
                    + (f'another cluster, named "{whose}"' if whose else "something else")
                    + ". Set airflow_kubernetes_namespace to one that does not exist yet"
                    + ("." if whose else ", or turn airflow_kubernetes_create_namespaces off.")
                )

    def _may_create_namespaces(self) -> bool:
        question = {"spec": {"resourceAttributes": {"verb": "create", "resource": "namespaces"}}}
        reviews = client.AuthorizationV1Api(self._api)
        try:
            return bool(reviews.create_self_subject_access_review(question, _request_timeout=20).status.allowed)
        except client.ApiException as error:
            raise PlanError(f"The cluster of airflow_kubeconfig refuses its user: {error.reason}.") from None
        except HTTPError as error:
            raise PlanError(f"The cluster of airflow_kubeconfig cannot be reached: {error}") from None

    def _problems_as_guest(self, namespaces: Json, owner: Json) -> Iterator[str]:
        for name in (namespaces["namespace"], namespaces["release_namespace"]):
            if not self._get("namespace", name):
                yield f"There is no namespace {name}, and airflow_kubernetes_create_namespaces is off."
        others = f"owner=helm,name={HELM_RELEASE},airflow-hybrid/cluster-id!={owner['id']}"
        labels = (self._get("namespace", namespaces["namespace"]) or {}).get("metadata", {}).get("labels") or {}
        releases = self._get("namespaced_secret", namespaces["release_namespace"], verb="list", label_selector=others)
        if labels.get("airflow-hybrid/cluster-id") != owner["id"] and (releases or {}).get("items"):
            yield (
                f"The namespace {namespaces['release_namespace']} has another's Helm release named {HELM_RELEASE}. "
                "Set airflow_kubernetes_release_namespace to another namespace."
            )

    def _helm(self, namespace: str, *arguments: str, stdin: str = "") -> str:
        command = ["helm", *arguments, f"--kubeconfig={self._kubeconfig}", f"--namespace={namespace}"]
        result = subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", check=False)
        if result.returncode:
            raise PlanError(f"helm {arguments[0]} failed: {result.stderr.strip()}")
        return result.stdout

    @staticmethod
    def _label(values: Json) -> str:
        # Importing the chart's services, as the tests do, leaves bytecode there.
        sources = (file for file in CHART.rglob("*") if file.is_file() and file.suffix != ".pyc")
        files = {str(file.relative_to(CHART)): file.read_text() for file in sources}
        return f"airflow-hybrid/plan={fingerprint(files, values)}"

    def is_current(self, namespace: str, values: Json) -> bool:
        """Helm keeps each revision as a Secret, with the release's labels."""
        ours = f"owner=helm,name={HELM_RELEASE},status=deployed,{self._label(values)}"
        listed = (self._get("namespaced_secret", namespace, verb="list", label_selector=ours) or {}).get("items")
        return bool(listed and self._get("namespace", values["tasks"]["namespace"]) and self._token(namespace))

    def install(self, namespace: str, values: Json) -> None:
        # Helm refuses to make a namespace that exists, and the chart has it keep one that it has made.
        own = values["podOperator"]["namespace"]
        operator = {"namespace": own, "createNamespace": bool(own) and not self._get("namespace", own)}
        upgrade = partial(
            self._helm,
            *(namespace, "upgrade", HELM_RELEASE, str(CHART), "--install"),
            *["--create-namespace"] * values["tasks"]["createNamespace"],
            f"--labels=airflow-hybrid/cluster-id={values['hosted']['cluster']['id']}",
            # The API server validates strictly itself.
            "--disable-openapi-validation",
            *("--timeout=10m", "--history-max=5", f"--labels={self._label(values)}", "--values=-"),
            stdin=json.dumps(values | {"podOperator": operator}, ensure_ascii=False),
        )
        try:
            upgrade()
        except PlanError as error:
            # Someone has edited one of our objects, and the inventory wins. Only a Helm that says this has the flag.
            if "conflict occurred while applying" not in str(error):
                raise
            upgrade("--force-conflicts")
        deadline = time.monotonic() + 60
        for account in ("scheduler", *["pod-operator"] * bool(own)):
            while not self._token(namespace, account):
                if time.monotonic() > deadline:
                    raise PlanError(f"Kubernetes has put no token in {namespace}'s Secret {HELM_RELEASE}-{account}.")
                time.sleep(0.5)

    def await_workers(self, namespace: str, sets: Json, *, serving: bool) -> None:
        """Until one new pod of each set has started or, with `serving`, until all of them take work."""
        deadline = time.monotonic() + 600
        for name, wanted in sets.items():
            selector = f"app.kubernetes.io/component=worker-{name},airflow-hybrid/generation={wanted['generation']}"
            while True:
                pods = (self._get("namespaced_pod", namespace, verb="list", label_selector=selector) or {})["items"]
                staying = [pod["status"] for pod in pods if not pod["metadata"]["deletion_timestamp"]]
                states = [
                    it for status in staying for it in status["container_statuses"] or () if it["name"] == "worker"
                ]
                needed = wanted["replicas"] if serving else min(1, wanted["replicas"])
                if sum(bool(it["ready" if serving else "started"]) for it in states) >= needed:
                    break
                if time.monotonic() > deadline:
                    raise PlanError(f"The worker set {name} is not up after 10 minutes. See its pods in {namespace}.")
                time.sleep(1)

    def uninstall(self, namespaces: Json, owner: Json, data: bool) -> bool:
        """Returns whether anything was removed. The namespaces may hold users' own objects, so they are data."""
        if not self._get("namespace", namespaces["namespace"]):
            return False
        refuse(self.problems(namespaces, owner))
        installed = self._helm(namespaces["release_namespace"], "list", "--short", f"--filter=^{HELM_RELEASE}$")
        self._helm(namespaces["release_namespace"], "uninstall", HELM_RELEASE, "--ignore-not-found")
        data = data and not namespaces.get("existing")
        for name in namespaces.values() if data else ():
            if self._get("namespace", name):
                self.core.delete_namespace(name, _request_timeout=20)
        return bool(installed.strip()) or data

    def _token(self, namespace: str, account: str = "scheduler") -> str:
        secret = self._get("namespaced_secret", f"{HELM_RELEASE}-{account}", namespace) or {}
        return base64.b64decode((secret.get("data") or {}).get("token", "")).decode()

    def scheduler_kubeconfig(self, namespace: str) -> str:
        return json.dumps(kubeconfig(self._server(), self._token(namespace)))

    def pod_operator(self, namespace: str, own: str) -> Json:
        """For the image's command `sync`."""
        return {"namespace": own, "server": self._server(), "token": self._token(namespace, "pod-operator")}

    def _server(self) -> Json:
        """The operator's way to the cluster, without the operator's login."""
        ours = self._api.configuration
        cluster = {"server": ours.host}
        if ours.ssl_ca_cert:
            cluster["certificate-authority-data"] = base64.b64encode(Path(ours.ssl_ca_cert).read_bytes()).decode()
        if ours.tls_server_name:
            cluster["tls-server-name"] = ours.tls_server_name
        return cluster
