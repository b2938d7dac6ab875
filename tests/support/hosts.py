"""The lab's hosts and the real playbooks."""

import json
import os
import re
import subprocess
import time
from contextlib import contextmanager
from dataclasses import dataclass

import docker
import testinfra

from lab import hosts
from lab.machine import CHECKOUT, LOCAL
from tests.support.waiting import eventually

CONTROL_ADDRESS = "172.29.77.10"


def host(name):
    return testinfra.get_host(f"docker://{hosts.container(name)}")


def machine(name):
    """The container that is this host, for switching it off and on."""
    return docker.from_env(timeout=300).containers.get(hosts.container(name))


def kept(name):
    return json.loads(host("control1").file(f"/var/lib/airflow-hybrid/{name}.json").content)


def running(*names):
    """The id and name of each container on these hosts. A restart gives a new id."""
    return {
        name: sorted(host(name).check_output("docker ps --format '{{.Names}} {{.ID}}'").splitlines()) for name in names
    }


@contextmanager
def engine_of(address, folder):
    """A client for the Docker that runs inside a host."""
    socket = folder / f"{address}.sock"
    options = [
        "-i",
        hosts.KEY,
        "-o",
        f"UserKnownHostsFile={LOCAL}/known_hosts",
        "-N",
        "-L",
        f"{socket}:/run/docker.sock",
    ]
    with subprocess.Popen(["ssh", *options, f"root@{address}"]) as tunnel:
        try:
            eventually(socket.exists, "the tunnel")
            yield docker.DockerClient(f"unix://{socket}")
        finally:
            tunnel.terminate()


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


def ansible_playbook(*arguments, cwd=CHECKOUT, env=None):
    # Molecule's own Ansible settings are not a user's.
    clean = {name: value for name, value in os.environ.items() if not name.startswith(("ANSIBLE_", "MOLECULE_"))}
    started = time.monotonic()
    result = subprocess.run(
        ["ansible-playbook", *map(str, arguments)],
        cwd=cwd,
        env=clean | (env or {}),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
        timeout=1500,
    )
    return Outcome(result.returncode, result.stdout, time.monotonic() - started)
