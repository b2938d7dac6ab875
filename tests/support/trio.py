"""The three core hosts of inventories/lab-ha, and what can happen to one."""

import json
import threading
import time
from contextlib import contextmanager, suppress
from itertools import count, pairwise

import psycopg
import requests
import yaml

from lab import hosts as lab_hosts
from lab.machine import CHECKOUT, run
from tests.support import hosts
from tests.support.team import Team
from tests.support.waiting import eventually

CORES = {f"core{number}": f"172.29.77.{30 + number}" for number in (1, 2, 3)}
TOKEN = "0123456789abcdef" * 2
PATRONI = "patronictl --config-file=/etc/patroni/config.yml"


def on(host, command):
    return hosts.host(host).check_output(command)


def founded(folder):
    team = Team.found(folder)
    (folder / "inventory/hosts.yml").write_text((CHECKOUT / "inventories/lab-ha/hosts.yml").read_text())
    team.set(airflow_metrics_token=TOKEN)
    team.mark_start()
    return team


def set_cores(team, addresses):
    file = team.folder / "inventory/hosts.yml"
    content = yaml.safe_load(file.read_text())
    content["core"]["hosts"] = {name: {"ansible_host": address} for name, address in addresses.items()}
    file.write_text(yaml.safe_dump(content, sort_keys=False))


def scrape(airflow):
    token = {"Authorization": f"Bearer {TOKEN}"}
    return requests.get(f"{airflow.url}/metrics", headers=token, verify=airflow.ca_file, timeout=60).text


def members(asked):
    """Each one's role, of those that are well."""
    listed = json.loads(hosts.host(asked).run(f"{PATRONI} list --format=json").stdout or "[]")
    return {it["Member"]: it["Role"] for it in listed if it["State"] in {"running", "streaming"}}


def in_role(role, names=CORES):
    return eventually(lambda: next((it for it, its in members(next(iter(names))).items() if its == role), None), role)


def await_whole(names=CORES):
    roles = ["Leader", "Replica", "Sync Standby"]
    eventually(lambda: sorted(members(next(iter(names))).values()) == roles, "three members", 180)
    well = "python3 -c %s"
    program = (
        "import json, pathlib, subprocess, sys, time\n"
        "pid = subprocess.check_output(['docker', 'inspect', '--format={{.State.Pid}}', 'airflow-scheduler']).strip()\n"
        "said = json.loads(pathlib.Path(f'/proc/{int(pid)}/root/run/airflow/status.json').read_bytes())\n"
        "sys.exit(bool(said['problem']) or time.time() - said['time'] > 10)"
    )
    for name in names:
        eventually(lambda name=name: hosts.host(name).run(well, program).rc == 0, f"the scheduler of {name}", 180)


def switch_over():
    leader, standby = in_role("Leader"), in_role("Sync Standby")
    hosts.host(leader).check_output(f"systemd-run {PATRONI} switchover --force --candidate={standby}")
    eventually(lambda: not hosts.listens(CORES[leader], 6432), "the leader to step down")


@contextmanager
def killed(*names):
    for name in names:
        hosts.machine(name).kill()
    try:
        yield
    finally:
        for name in names:
            hosts.machine(name).start()


@contextmanager
def frozen(name):
    """Its kernel goes on accepting connections, which is the hardest case for a client."""
    hosts.machine(name).pause()
    try:
        yield
    finally:
        hosts.machine(name).unpause()


@contextmanager
def cut_off(name, sources=("172.29.77.0/24",)):
    rules = [
        f"{chain} {side} --jump DROP"
        for source in sources
        for chain, side in (("INPUT", f"-i eth0 --source {source}"), ("OUTPUT", f"-o eth0 --destination {source}"))
    ]
    on(name, "; ".join(f"iptables --insert {rule}" for rule in rules))
    try:
        yield
    finally:
        on(name, "; ".join(f"iptables --delete {rule}" for rule in rules))


def cut_off_from_the_other_cores(name):
    """Workers, pods and people still reach it."""
    return cut_off(name, [address for other, address in CORES.items() if other != name])


def cut_off_from_one_worker(name):
    """It keeps its role, so that worker may have no broker."""
    return cut_off(name, [lab_hosts.from_inventory()["worker1"]])


def destroy(name):
    run("docker", "rm", "--force", "--volumes", lab_hosts.container(name))


class Rows:
    """A client that keeps committing numbered rows on whichever host takes them."""

    def __init__(self, password, ca_file, addresses):
        self._login = {"user": "airflow", "dbname": "airflow", "password": password, "port": 6432, "autocommit": True}
        self._login |= {"sslmode": "verify-full", "sslrootcert": ca_file, "prepare_threshold": None}
        self._addresses, self._numbers, self._stop, self.acknowledged = addresses, count(), threading.Event(), []
        with self._connect(",".join(addresses)) as connection:
            connection.execute("DROP TABLE IF EXISTS numbered; CREATE TABLE numbered (number int PRIMARY KEY)")
        for address in addresses:
            threading.Thread(target=self._commit, args=[address], daemon=True).start()
        eventually(lambda: self.acknowledged, "the first row")

    def _connect(self, host):
        return psycopg.connect(host=host, connect_timeout=2, **self._login)

    def _commit(self, address):
        while not self._stop.wait(0.2):
            with suppress(psycopg.Error), self._connect(address) as connection:
                while not self._stop.wait(0.2):
                    connection.execute("INSERT INTO numbered VALUES (%s)", [number := next(self._numbers)])
                    self.acknowledged.append((time.monotonic(), number, address))

    def longest_pause(self):
        return max(after - before for (before, *_), (after, *_) in pairwise(self.acknowledged))

    def stop(self):
        self._stop.set()

    def are_all_there(self):
        self.stop()
        with self._connect(",".join(self._addresses)) as connection:
            there = {number for (number,) in connection.execute("SELECT number FROM numbered")}
        assert {number for _, number, _ in self.acknowledged} <= there
