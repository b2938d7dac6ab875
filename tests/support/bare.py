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

    def install(self, *packages):
        apt = f"http_proxy=http://{GATEWAY}:{PROXY_PORT} DEBIAN_FRONTEND=noninteractive apt-get"
        self.host.check_output(f"{apt} update && {apt} install --yes --no-install-recommends {' '.join(packages)}")
