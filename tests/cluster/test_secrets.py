"""No secret is where it should not be."""

import base64
import json
import zlib
from urllib.parse import quote

import pytest

from lab.machine import CHECKOUT
from tests.support import hosts

HOSTS = ["control1", "db1", "broker1", "worker1", "worker2"]
ON_A_POD = {"log-writer"}
ON_A_WORKER = {"log-writer", "broker", "results"}


@pytest.fixture(scope="module")
def everything(secrets, cluster):
    token = cluster.core.read_namespaced_secret("airflow-scheduler", "airflow-tasks-system").data["token"]
    keys = {"ca": secrets["ca"], **secrets["certificates"]}
    return {
        **secrets["passwords"],
        "fernet": secrets["fernet_keys"][0],
        "scheduler's token": base64.b64decode(token).decode(),
        "airflow_control_env": "control-side-login-3f9a71",
        **{f"key of {name}": pair["key"].splitlines()[2] for name, pair in keys.items()},
    }


def spellings(secret):
    return {
        secret,
        quote(secret, safe=""),
        json.dumps(secret)[1:-1],
        repr(secret)[1:-1],
        secret.replace("'", "''"),
        secret.replace('"', '""'),
    }


def found_in(text, everything):
    return {name for name, secret in everything.items() if any(form in text for form in spellings(secret))}


def test_a_task_finds_only_what_its_side_needs(airflow, everything):
    run = airflow.run("snoop")
    for name, allowed in {"on_worker": ON_A_WORKER, "in_pod": ON_A_POD}.items():
        seen = zlib.decompress(base64.b64decode(run.task(name).result())).decode(errors="replace")
        assert found_in(seen, everything) == allowed


def test_the_task_namespace_holds_only_what_a_pod_needs(cluster, everything):
    mountable = cluster.core.list_namespaced_secret(cluster.namespace).items
    text = "\n".join(base64.b64decode(value).decode() for secret in mountable for value in secret.data.values())
    assert found_in(text, everything) == ON_A_POD
    (pull,) = (
        json.loads(base64.b64decode(s.data[".dockerconfigjson"])) for s in mountable if ".dockerconfigjson" in s.data
    )
    assert [base64.b64decode(login["auth"]).split(b":")[0] for login in pull["auths"].values()] == [b"registry-pull"]


def test_the_first_deploy_printed_no_secret_with_vv_and_diff(everything):
    output = (CHECKOUT / ".venv/molecule.log").read_text()
    assert "task path:" in output
    assert "+++ after" in output
    assert found_in(output, everything) == set()


@pytest.mark.parametrize("name", HOSTS)
def test_an_ordinary_user_of_a_host_finds_no_secret(name, everything):
    host = hosts.host(name)
    places = "/etc /run /tmp /var/tmp /var/log /var/lib/airflow-hybrid /var/lib/redis /home /root"
    files = host.run(f"runuser -u nobody -- find {places} -type f -readable -size -5M -exec cat {{}} +").stdout_bytes
    assert b"root:x:0:0" in files
    text = files.decode(errors="replace") + host.check_output("ps -eww -o args")
    assert found_in(text, everything) == set()


@pytest.mark.parametrize("name", HOSTS)
def test_the_journal_has_no_secret(name, everything):
    journal = hosts.host(name).run("journalctl --no-pager --output=verbose --all").stdout_bytes.decode(errors="replace")
    assert "ansible-" in journal
    assert found_in(journal, everything) == set()


def test_a_worker_host_keeps_only_a_workers_secrets(everything):
    files = hosts.host("worker1").run(
        "find /etc /root /run /var/lib/airflow-hybrid -type f -size -1000k -exec cat {} +"
    )
    assert found_in(files.stdout_bytes.decode(errors="replace"), everything) == ON_A_WORKER
