import pytest
import requests
from requests.adapters import HTTPAdapter

from tests.shared.routing import SETTINGS
from tests.support import chart, hosts

URL = f"https://{hosts.NODE_ADDRESS}:30443/team/airflow"
# The lab has no Ingress controller.
NODE_PORT = {
    "apiVersion": "v1",
    "kind": "Service",
    "metadata": {"name": "people"},
    "spec": {
        "type": "NodePort",
        "selector": {"app.kubernetes.io/instance": "airflow", "app.kubernetes.io/component": "api-server"},
        "ports": [{"port": 8080, "nodePort": 30443}],
    },
}


@pytest.fixture(scope="package")
def image(standard, tmp_path_factory):
    return chart.bake(tmp_path_factory.mktemp("bake"))


@pytest.fixture(scope="package")
def release(image, tmp_path_factory):
    values = image | {
        "url": URL,
        "config": {"core": {"max_map_length": 777}},
        "env": {"AWKWARD": "".join(SETTINGS["airflow_env"]["AWKWARD"])},
        "controlEnv": {"CONTROL_ONLY": "control-side-login-3f9a71"},
        "preload": ["humanfriendly"],
        "workers": {"sets": {"default": {"replicas": 2, "concurrency": 1}}},
        "extraObjects": [NODE_PORT],
    }
    it = chart.Release("airflow", "team", tmp_path_factory.mktemp("release"), values)
    given = {name: f"{SETTINGS[f'airflow_{name}_password']}\n" for name in ("admin", "database", "broker")}
    values["secrets"] = it.give_secret("passwords", **given)
    try:
        it.notes = it.with_values("install", "--wait").succeeds().output
        yield it
    finally:
        it.remove()


@pytest.fixture
def another(image, tmp_path):
    """Makes a further release in the same namespace."""
    made = []

    def make(name, **values):
        made.append(chart.Release(name, "team", tmp_path, image | values))
        return made[-1]

    yield make
    for it in made:
        it.remove()


@pytest.fixture(scope="package")
def airflow(release):
    return release.log_in(URL)


@pytest.fixture(scope="package")
def cluster(release):
    return release.cluster


@pytest.fixture(scope="package")
def everything(release):
    keys = {name: value for name, value in release.keys().items() if name != "ca.crt"}
    lines = {name: value.splitlines()[2] if "PRIVATE KEY" in value else value for name, value in keys.items()}
    return lines | release.values["controlEnv"]


class Site:
    """What tests/shared asks of a deployment from the chart."""

    def __init__(self, release, log_store):
        self._release, self._log_store = release, log_store
        self._keys, self._ca_file = release.keys(), release.ca_file()
        adapter = HTTPAdapter()
        adapter.init_poolmanager(1, 1, server_hostname="airflow-logs.team.svc")
        self._session = requests.Session()
        self._session.mount("https://", adapter)

    def workers(self):
        return set(self._release.pods("worker-default"))

    def running_images(self):
        pods = self._release.pods().values()
        return [pod.spec.containers[0].image for pod in pods if pod.metadata.owner_references[0].kind == "ReplicaSet"]

    def spooled(self):
        return "".join(self._release.inside(pod, "find", "/var/spool/airflow", "-type", "f") for pod in self.workers())

    def in_log_store(self, program, path):
        self._release.inside("airflow-logs-0", "python3", "-c", program, f"/data/{path}")

    def ask_log_store(self, user, method, path, body=None, **headers):
        options = {"headers": headers, "auth": (user, self._keys[user]), "verify": self._ca_file, "timeout": 30}
        return self._session.request(method, f"https://{self._log_store}{path}", data=body, **options)


@pytest.fixture
def site(release):
    with hosts.on_loopback(hosts.NODE_ADDRESS, release.address("logs")) as log_store:
        yield Site(release, log_store)
