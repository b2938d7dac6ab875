import pytest
import requests

from tests.support import hosts


class Site:
    """What tests/shared asks of a deployment on hosts."""

    def __init__(self, secrets, ca_file, folder):
        self._secrets, self._ca_file, self._folder = secrets, ca_file, folder

    def workers(self):
        return {"worker1", "worker2"}

    def running_images(self):
        for address in ("172.29.77.10", "172.29.77.21", "172.29.77.22"):
            with hosts.engine_of(address, self._folder) as engine:
                components = (it for it in engine.containers.list() if not it.name.startswith("airflow-dags-"))
                yield from (container.attrs["Config"]["Image"] for container in components)

    def spooled(self):
        find = "find /var/lib/airflow-hybrid/spool-worker -type f"
        return "".join(hosts.host(worker).check_output(find) for worker in self.workers())

    def in_log_store(self, program, path):
        hosts.host("control1").check_output("python3 -c %s %s", program, f"/var/lib/airflow-hybrid/{path}")

    def ask_log_store(self, user, method, path, body=None, **headers):
        url, login = f"https://{hosts.CONTROL_ADDRESS}:8443{path}", (user, self._secrets["passwords"][user])
        return requests.request(method, url, data=body, headers=headers, auth=login, verify=self._ca_file, timeout=30)


@pytest.fixture(scope="module")
def site(secrets, ca_file, tmp_path_factory):
    return Site(secrets, ca_file, tmp_path_factory.mktemp("ssh"))
