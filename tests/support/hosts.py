"""The lab's hosts and the real playbooks."""

import json
import os
import re
import socket
import subprocess
import time
from contextlib import contextmanager
from dataclasses import dataclass

import docker
import testinfra

from lab import hosts
from lab.machine import CHECKOUT, LOCAL
from tests.support.waiting import eventually

CONTROL_ADDRESS, DATABASE_ADDRESS, NODE_ADDRESS = "172.29.77.10", "172.29.77.11", "172.29.77.100"


def host(name):
    return testinfra.get_host(f"docker://{hosts.container(name)}")


def machine(name):
    """The container that is this host, for switching it off and on."""
    return docker.from_env(timeout=300).containers.get(hosts.container(name))


def kept(name, keeper="control1"):
    return json.loads(host(keeper).file(f"/var/lib/airflow-hybrid/{name}.json").content)


def is_deployed():
    return host("control1").file("/var/lib/airflow-hybrid/record.json").exists and bool(kept("record")["current"])


def put(name, path, text, mode=644):
    command(
        "docker", "exec", "-i", hosts.container(name), "install", "-D", f"--mode={mode}", "/dev/stdin", path, stdin=text
    ).succeeds()


def running(*names):
    """The id and name of each container on these hosts. A restart gives a new id."""
    return {
        name: sorted(host(name).check_output("docker ps --format '{{.Names}} {{.ID}}'").splitlines()) for name in names
    }


@contextmanager
def _tunnel(address, forward, is_open):
    options = ["-i", hosts.KEY, "-o", f"UserKnownHostsFile={LOCAL}/known_hosts", "-N", "-L", forward]
    with subprocess.Popen(["ssh", *options, f"root@{address}"]) as tunnel:
        try:
            eventually(is_open, "the tunnel")
            yield
        finally:
            # ssh now and then misses SIGTERM.
            tunnel.kill()


@contextmanager
def engine_of(address, folder):
    """A client for the Docker that runs inside a host."""
    path = folder / f"{address}.sock"
    # ssh leaves the socket of an earlier tunnel behind.
    path.unlink(missing_ok=True)
    with _tunnel(address, f"{path}:/run/docker.sock", path.exists):
        yield docker.DockerClient(f"unix://{path}")


def listens(address, port):
    with socket.socket() as probe:
        return probe.connect_ex((address, port)) == 0


@contextmanager
def on_loopback(address, target):
    """A port of this machine that leads, through a host, to HOST:PORT."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with _tunnel(address, f"127.0.0.1:{port}:{target}", lambda: listens("127.0.0.1", port)):
        yield f"127.0.0.1:{port}"


def registry_on_loopback():
    """Docker trusts a registry on the loopback address, so this machine needs no copy of the lab's CA."""
    return on_loopback(CONTROL_ADDRESS, "127.0.0.1:5000")


@dataclass
class Outcome:
    code: int
    output: str
    seconds: float

    @property
    def text(self):
        """The output without the line breaks that YAML puts in long messages."""
        return " ".join(self.output.split())

    @property
    def changed(self):
        recap = re.findall(r"^(\S+) +: ok=\d+ +changed=(\d+)", self.output, re.MULTILINE)
        assert recap, self.output[-3000:]
        return {name for name, count in recap if int(count)}

    def succeeds(self):
        assert self.code == 0, self.output[-6000:]
        return self

    def fails(self, *saying):
        assert self.code != 0, self.output[-6000:]
        for words in saying:
            assert words in self.text, self.output[-6000:]
        return self


def users_environment():
    """Molecule's own Ansible settings are not a user's."""
    return {name: value for name, value in os.environ.items() if not name.startswith(("ANSIBLE_", "MOLECULE_"))}


def ansible_playbook(*arguments, **options):
    return command("ansible-playbook", *arguments, **options)


def command(*words, cwd=CHECKOUT, env=None, stdin=""):
    started = time.monotonic()
    result = subprocess.run(
        list(map(str, words)),
        cwd=cwd,
        env=users_environment() | (env or {}),
        input=stdin,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
        timeout=1500,
    )
    return Outcome(result.returncode, result.stdout, time.monotonic() - started)
