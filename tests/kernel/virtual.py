"""A Debian 13 virtual machine. QEMU runs inside a lab host, so it has that host's network and is removed with it."""

import platform
import shlex
from pathlib import Path

from lab import hosts as lab_hosts
from lab.machine import LOCAL
from lab.network import GATEWAY, PROXY_PORT
from tests.support import hosts
from tests.support.bare import Bare
from tests.support.waiting import eventually

USER, PORT = "deployer", 2222
# A volume, where Docker's layers can be stored.
FOLDER = "/var/lib/docker"
ROOT = f"{FOLDER}/root"
# Debian's name for the architecture, QEMU's package and machine, and the console.
DEBIAN, QEMU, BOARD, CONSOLE = {
    "aarch64": ("arm64", "qemu-system-arm", "virt", "ttyAMA0"),
    "x86_64": ("amd64", "qemu-system-x86", "q35", "ttyS0"),
}[platform.machine()]
PACKAGES = f"{lab_hosts.PACKAGES},udev,kmod,apparmor,docker.io,docker-cli,linux-image-cloud-{DEBIAN}"
FILES = {
    "/etc/systemd/network/all.network": "[Match]\nType=ether\nKind=!*\n[Network]\nDHCP=ipv4\n",
    f"/etc/sudoers.d/{USER}": f"{USER} ALL=(ALL) NOPASSWD: ALL\n",
}


class VirtualMachine:
    def __init__(self, name, address):
        self.name, self.address, self._carrier = name, address, Bare(name, address)
        self._carrier.install("mmdebstrap", "e2fsprogs", QEMU)
        self._on_carrier = self._carrier.host.check_output
        self._on_carrier(
            f"http_proxy=http://{GATEWAY}:{PROXY_PORT} mmdebstrap --variant=minbase --include={PACKAGES} trixie {ROOT}"
        )
        key = lab_hosts.KEY.with_suffix(".pub").read_text()
        self._on_carrier(f"chroot {ROOT} useradd --create-home {USER}")
        names = {"/etc/hostname": name, "/etc/hosts": f"127.0.0.1 localhost {name}\n"}
        for path, text in (FILES | names | {f"/home/{USER}/.ssh/authorized_keys": key}).items():
            self._carrier.write(ROOT + path, text)
        self._on_carrier(f"systemctl --root={ROOT} enable systemd-networkd")
        # ssh looks for a key without the port too, and the lab knows the carrier's.
        self._on_carrier(f"cp /etc/ssh/ssh_host_* {ROOT}/etc/ssh/")

    def take_images_of(self, host):
        """An emulated machine would spend ten minutes on unpacking them."""
        docker = f"docker exec {lab_hosts.container(host)} tar -C /var/lib/docker"
        unpack = f"docker exec -i {self._carrier.container} tar -C {ROOT}/var/lib/docker"
        options = "--xattrs --xattrs-include=* --numeric-owner"
        self._on_carrier(f"mkdir -p {ROOT}/var/lib/docker")
        copy = f"{docker} {options} --one-file-system -c image overlay2 | {unpack} {options} -x"
        hosts.command("bash", "-f", "-o", "pipefail", "-c", copy).succeeds()

    def power_on(self):
        self._on_carrier(f"test -e {FOLDER}/disk || mke2fs -q -t ext4 -d {ROOT} {FOLDER}/disk 12G")
        processor = "-accel tcg,thread=multi" + (" -cpu cortex-a72" if DEBIAN == "arm64" else " -cpu max")
        if (kvm := Path("/dev/kvm")).exists():
            self._on_carrier(f"test -e {kvm} || mknod {kvm} c 10 232")
            processor = "-accel kvm -cpu host"
        self._on_carrier(
            f"systemd-run --collect --unit=machine qemu-system-{platform.machine()} -M {BOARD} {processor} "
            f"-smp 2 -m 3072 -nodefaults -display none -serial file:{FOLDER}/console -device virtio-rng-pci "
            f"-kernel {ROOT}/vmlinuz -initrd {ROOT}/initrd.img -append 'root=/dev/vda rw quiet console={CONSOLE}' "
            f"-drive file={FOLDER}/disk,format=raw,if=virtio "
            f"-device virtio-net-pci,netdev=lab,romfile= -netdev user,id=lab,hostfwd=tcp::{PORT}-:22"
        )
        self.boot_id()

    def cut_the_power(self):
        self._on_carrier("systemctl kill --signal=KILL machine")
        eventually(lambda: self._carrier.host.run("systemctl is-active machine").failed, "QEMU to end")

    def remove(self):
        self._carrier.remove()

    def run(self, command):
        options = ["-i", lab_hosts.KEY, "-p", PORT, "-o", f"UserKnownHostsFile={LOCAL}/known_hosts"]
        options += ["-o", "ConnectTimeout=20", "-o", "LogLevel=error"]
        return hosts.command("ssh", *options, f"{USER}@{self.address}", f"sudo sh -c {shlex.quote(command)}")

    def boot_id(self, other_than=None):
        """Waits until the machine answers."""

        def answer():
            said = self.run("cat /proc/sys/kernel/random/boot_id")
            return said.code == 0 and said.output != other_than and said.output

        return eventually(answer, f"{self.name} to boot", 600)
