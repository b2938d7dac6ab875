"""No secret is on a host where it should not be."""

import pytest

from tests.support import hosts
from tests.support.searching import ON_A_WORKER, found_in

HOSTS = ["control1", "db1", "broker1", "worker1", "worker2"]


def test_a_deploy_prints_no_secret_with_vv_and_diff(repository, everything):
    output = repository.first_run.output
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
