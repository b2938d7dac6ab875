"""Tasks do not depend on the log store, and logs fill neither a disk nor memory."""

import pytest
import requests

from tests.support import hosts
from tests.support.waiting import eventually

pytestmark = pytest.mark.long
STORE = "/var/lib/airflow-hybrid/logs"


def test_log_store_down(work, markers):
    control = hosts.host("control1")
    work.begin()
    control.check_output(f"chmod 0 {STORE}")
    try:
        work.recovers()
        for run in work.runs:
            markers.each_ran_once(run)
    finally:
        control.check_output(f"chmod 700 {STORE}")
    work.all_ran_once()


def test_logs_stop_short_of_a_full_disk_and_arrive_later(work, team, airflow):
    """The lab's hosts share the machine's disk, so the store gets a small one, which something else then fills."""
    control = hosts.host("control1")
    control.check_output(f"mount -t tmpfs -o size=400m,mode=700,uid=www-data none {STORE}")
    try:
        work.begin()
        control.check_output(f"fallocate --length 365m {STORE}/ballast")
        eventually(lambda: control.file("/run/airflow-log-guard/full").exists, "the guard")
        chatty = airflow.run("chatty", megabytes=40)
        work.recovers()
        assert int(control.check_output(f"df --block-size=1M --output=avail {STORE} | tail -1")) > 30
        team.status().fails("log store is out of disk space")

        control.check_output(f"rm {STORE}/ballast")
        work.all_ran_once()
        eventually(lambda: sum(1 for _ in long_lines(chatty)) == 4000, "the late log")
    finally:
        control.check_output(f"umount {STORE}")


def long_lines(run):
    url = f"{run.airflow.url}/api/v2{run.path}/taskInstances/print_megabytes/logs/1"
    headers = run.airflow.headers | {"Accept": "application/x-ndjson"}
    with requests.get(url, headers=headers, verify=run.airflow.ca_file, stream=True, timeout=600) as answer:
        yield from (line for line in answer.iter_lines(1 << 20) if b"x" * 9989 in line)


def largest_process(host):
    """The most memory, in MiB, that any of its processes has ever had."""
    peaks = hosts.host(host).check_output("cat /proc/[0-9]*/status | grep VmHWM; true").splitlines()
    return max(int(line.split()[1]) for line in peaks) >> 10


def test_a_task_that_prints_a_gigabyte_exhausts_no_memory(team, airflow):
    run = airflow.run("chatty", megabytes=1000)
    worker = run.task("print_megabytes").hostname
    spooled = "find /var/lib/airflow-hybrid/spool-worker -size +1M"
    eventually(lambda: not hosts.host(worker).check_output(spooled), "the log to be sent", 300)
    assert sum(1 for _ in long_lines(run)) == 100_000
    assert max(map(largest_process, (worker, "control1"))) < 600
    hosts.host("control1").check_output(f"rm -r {STORE}/dag_id=chatty")
