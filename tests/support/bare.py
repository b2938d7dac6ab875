"""One more lab host, with nothing on it."""

from lab import hosts as lab_hosts
from lab.machine import run
from lab.network import GATEWAY, PROXY_PORT
from tests.support import hosts


class Bare:
    def __init__(self, name, address, debian=13):
        self.name, self.container = name, lab_hosts.container(name)
        self.remove()
        lab_hosts.start({name: address}, debian)
        self.host = hosts.host(name)

    def remove(self):
        run("docker", "rm", "--force", "--volumes", self.container)

    def write(self, path, text):
        hosts.put(self.name, path, text)

    def bring(self, source, target, emulator):
        """A program of lab.programs, with its emulator."""
        if emulator:
            self.install("qemu-user", "libc6-amd64-cross")
        run("docker", "cp", source, f"{self.container}:{target}")

    def install(self, *packages):
        apt = f"http_proxy=http://{GATEWAY}:{PROXY_PORT} DEBIAN_FRONTEND=noninteractive apt-get"
        self.host.check_output(f"{apt} update && {apt} install --yes --no-install-recommends {' '.join(packages)}")
