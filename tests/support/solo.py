"""One bare machine, on which an operator who is not root runs the playbooks from a checkout."""

import subprocess
import sysconfig
from pathlib import Path

import yaml

from lab.machine import CHECKOUT, run
from tests.support import hosts
from tests.support.bare import Bare

NAME, ADDRESS = "solo", "172.29.77.31"
LAB = yaml.safe_load((CHECKOUT / "inventories/lab/group_vars/all.yml").read_text())


class Solo(Bare):
    def __init__(self):
        super().__init__(NAME, ADDRESS)
        self.install("ansible-core", "git")
        self.host.check_output("useradd --create-home --gid=users operator && mkdir /home/operator/checkout")
        self.write("/etc/sudoers.d/operator", "operator ALL=(ALL) NOPASSWD: ALL\n")
        names = run("git", "-C", CHECKOUT, "ls-files", "--cached", "--others", "--exclude-standard")
        self._copy(CHECKOUT, names, "/home/operator/checkout")
        self._copy(
            sysconfig.get_path("purelib"), "ansible_collections/community/postgresql", "/usr/share/ansible/collections"
        )
        self.host.check_output("chown -R operator /home/operator")
        self.write("/srv/packages.crt", Path(LAB["airflow_package_ca_file"]).read_text())
        self.groups = []
        self.variables = {
            "airflow_url": f"https://{ADDRESS}",
            "airflow_package_proxy": LAB["airflow_package_proxy"],
            "airflow_package_ca_file": "/srv/packages.crt",
        }

    def _copy(self, source, names, target):
        archive = subprocess.check_output(["tar", "-cC", source, "--files-from=-"], input=names.encode())
        self.host.check_output(f"mkdir -p {target}")
        subprocess.run(["docker", "cp", "-", f"{self.container}:{target}"], input=archive, check=True)

    def play(self, playbook="site.yml"):
        """inventories/single-node as it is shipped, and a second file with what the test has added."""
        added = {group: {"hosts": {"machine": None}} for group in self.groups} | {"all": {"vars": self.variables}}
        self.write("/srv/added.yml", yaml.safe_dump(added))
        return hosts.command(
            *("docker", "exec", "--user=operator", "--workdir=/home/operator/checkout", "--env=LANG=C.UTF-8"),
            *(self.container, "ansible-playbook", "-i", "inventories/single-node", "-i", "/srv/added.yml", playbook),
        )
