"""Build once, then promote; and the user's own packages."""

import base64
import io
import json
import re
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import docker
import pytest

from lab.machine import NAME
from lab.network import GATEWAY
from tests.support import hosts

INDEX_PASSWORD = "index-password-5c81e0"


def wheel(name, version):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        info = f"{name}-{version}.dist-info"
        archive.writestr(f"{name}.py", "")
        archive.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")
        archive.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        archive.writestr(f"{info}/RECORD", "")
    return f"{name}-{version}-py3-none-any.whl", content.getvalue()


@pytest.fixture
def index():
    """A private index with a login, which serves the versions in the list that this yields."""
    versions = ["1.0"]

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            wheels = dict(wheel("teamlib", version) for version in versions)
            pages = {"/simple/teamlib/": "".join(f'<a href="/{name}">{name}</a>' for name in wheels).encode()}
            body = (pages | {f"/{name}": content for name, content in wheels.items()}).get(self.path, b"")
            known = (
                self.headers["Authorization"] == f"Basic {base64.b64encode(f'ci:{INDEX_PASSWORD}'.encode()).decode()}"
            )
            self.send_response((200 if body else 404) if known else 401)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(body if known else b"")

        def do_HEAD(self):
            self.send_error(405)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer((GATEWAY, 3144), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield versions
        server.shutdown()


def in_image(command):
    return hosts.host("worker1").check_output(
        "docker run --rm %s sh -c %s", hosts.kept("record")["current"]["image"], command
    )


def test_packages_come_from_every_source_and_a_dag_release_moves_none(draft, index):
    (draft.folder / "wheels").mkdir(exist_ok=True)
    name, content = wheel("locallib", "2.0")
    (draft.folder / "wheels" / name).write_bytes(content)
    (draft.folder / "requirements.txt").write_bytes("\ufeff# saved on Windows\r\nteamlib\r\n".encode())
    for junk in (".env", ".git/config", "env/pyvenv.cfg", "env/lib/module.py"):
        (draft.dags / "vendor" / junk).parent.mkdir(parents=True, exist_ok=True)
        (draft.dags / "vendor" / junk).write_text("junk")
    draft.set(
        airflow_requirements_file="../requirements.txt",
        airflow_wheels_dir="../wheels",
        airflow_package_overrides=["six==1.16.0"],
        airflow_package_index=f"http://ci:{INDEX_PASSWORD}@{GATEWAY}:3144/simple",
        airflow_package_no_proxy=[GATEWAY],
    )
    assert INDEX_PASSWORD not in draft.deploy("-vv").succeeds().output
    installed = in_image("cat /opt/airflow/installed.txt")
    assert {"teamlib==1.0", "six==1.16.0", "apache-airflow==3.4.1"} <= set(installed.split())
    assert in_image("python -c 'import locallib'; grep -rl junk /opt/airflow; true") == ""
    image = hosts.kept("record")["current"]["image"]
    assert hosts.host("worker1").check_output("docker save %s | grep -ac %s; true", image, INDEX_PASSWORD) == "0"

    # A newer version appears, and the builder has lost its cache.
    index.append("1.1")
    hosts.host("control1").check_output("docker builder prune --all --force")
    hosts.host("control1").check_output(
        "docker rmi $(docker images --format '{{.Repository}}:{{.Tag}}' | grep -E ':(airflow|packages|runtime)-')"
    )
    draft.change_runtime()
    draft.deploy().succeeds()
    assert in_image("cat /opt/airflow/installed.txt") == installed


def test_a_kept_lock_gives_the_same_packages_and_no_compiler_stays(draft, index):
    lock = draft.folder / "requirements.lock"
    draft.set(
        airflow_requirements=["teamlib", "mysqlclient", "six<1.17"],
        airflow_requirements_lock=str(lock),
        airflow_package_index=f"http://ci:{INDEX_PASSWORD}@{GATEWAY}:3144/simple",
        airflow_package_no_proxy=[GATEWAY],
    )
    assert "six from 1.17.0 to 1.16.0" in draft.deploy().succeeds().text
    kept, installed = lock.read_text(), in_image("cat /opt/airflow/installed.txt")
    assert "teamlib==1.0 " in kept
    assert GATEWAY not in kept
    assert in_image("python -c 'import MySQLdb; print(MySQLdb.__file__)'").startswith("/opt/venv/")
    assert in_image("find /usr/bin -name '*gcc*'") == ""
    assert draft.deploy().succeeds().changed == set()

    # A newer version appears, and the packages are built again.
    index.append("1.1")
    draft.set(airflow_system_packages=["tree"])
    draft.deploy().succeeds()
    assert (lock.read_text(), in_image("cat /opt/airflow/installed.txt")) == (kept, installed)


def test_an_image_baked_without_a_cluster_is_promoted_by_digest(draft, secrets, airflow, markers, tmp_path):
    engine = docker.from_env(timeout=300)
    version = draft.change_runtime()
    with hosts.registry_on_loopback() as registry:
        settings = {
            "airflow_dags_dir": str(draft.dags),
            "airflow_base_image": engine.images.list(NAME)[0].tags[0],
            "airflow_package_ca_file": "/etc/ssl/certs/ca-certificates.crt",
            "airflow_image_repository": f"{registry}/promoted",
            "airflow_registry_username": "registry-push",
            "airflow_registry_password": secrets["passwords"]["registry-push"],
        }
        (tmp_path / "bake.json").write_text(json.dumps(settings))
        bake = ("-i", "localhost,", "-c", "local", "playbooks/bake.yml", "-e", f"@{tmp_path}/bake.json")
        (digest,) = re.findall(r"/promoted@(sha256:\w{64})", hosts.ansible_playbook(*bake).succeeds().output)
        assert digest in hosts.ansible_playbook(*bake).succeeds().output
        later = draft.change_code()
        (with_later_dags,) = re.findall(r"/promoted@(sha256:\w{64})", hosts.ansible_playbook(*bake).succeeds().output)
        (draft.dags / "typo.py").write_text("from airflow.sdk import DAG\nimport pandaz\n")
        assert "sha256:" not in hosts.ansible_playbook(*bake).fails("dags/typo.py:2").output

    draft.set(airflow_image=f"{hosts.CONTROL_ADDRESS}:5000/promoted@{digest}", airflow_dags_dir=None)
    draft.deploy().succeeds()
    markers.each_ran_once(run := airflow.trigger("held"))
    assert {marker["version"] for marker in markers.of(run)} == {version}
    assert draft.status().succeeds().output.count(digest[7:19]) == 6

    running = hosts.running("control1", "worker1", "worker2")
    draft.set(airflow_image=f"{hosts.CONTROL_ADDRESS}:5000/promoted@{with_later_dags}")
    draft.deploy().succeeds()
    markers.each_ran_once(run := airflow.trigger("held"))
    assert {marker["version"] for marker in markers.of(run)} == {later}
    assert draft.deploy().succeeds().changed == set()
    assert hosts.running("control1", "worker1", "worker2") == running
