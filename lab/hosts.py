"""Lab hosts: containers that boot systemd and sshd on a bare Debian 13, as a new server would."""

import hashlib
import json
from ipaddress import ip_address

from lab.machine import AS_ROOT, CHECKOUT, LOCAL, NAME, SHARED, LabError, install, run, step, succeeds, wait_for
from lab.network import SUBNET

PACKAGES = "systemd,systemd-sysv,dbus,openssh-server,python3,python3-apt,sudo,iproute2,procps,ca-certificates"
BOOT = CHECKOUT / "lab/files/boot"
KEY = LOCAL / "id_ed25519"

# --privileged fails where root lacks CAP_SYS_RESOURCE, so this grants all the rest.
CONTAINER_OPTIONS = [
    "--cap-add=ALL",
    "--cap-drop=SYS_RESOURCE",
    "--security-opt=seccomp=unconfined",
    "--security-opt=apparmor=unconfined",
    "--security-opt=systempaths=unconfined",
    "--cgroupns=private",
    "--device=/dev/kmsg",
    "--device-cgroup-rule=a *:* rwm",
    "--tmpfs=/run:exec",
    "--tmpfs=/tmp:exec",
    "--env=container=docker",
    "--stop-signal=SIGRTMIN+3",
    *(f"--volume=/var/lib/{folder}" for folder in ("docker", "containerd", "kubelet")),
]

# Units that would act on the machine's own kernel, clock or consoles.
MASKED = (
    "systemd-sysctl.service systemd-modules-load.service systemd-binfmt.service proc-sys-fs-binfmt_misc.automount "
    "getty.target apt-daily.timer apt-daily-upgrade.timer fstrim.timer"
)


def container(host: str) -> str:
    return f"{NAME}-{host}"


def gateways() -> dict[str, str]:
    """The control hosts of the default inventory, in its order."""
    names = run("ansible", "airflow_control", "--list-hosts").split()
    addresses = from_inventory()
    return {name: addresses[name] for name in names if name in addresses}


def from_inventory() -> dict[str, str]:
    """Each host of the default inventory, with its address."""
    variables = json.loads(run("ansible-inventory", "--list"))["_meta"]["hostvars"]
    addresses = {host: values.get("ansible_host", "0.0.0.0") for host, values in variables.items()}
    for host, address in addresses.items():
        if ip_address(address) not in SUBNET:
            raise LabError(f"{host}: a lab host needs an ansible_host in {SUBNET}.")
    return addresses


def start(addresses: dict[str, str], debian: int = 13) -> None:
    """Hosts that do not exist yet get this version of Debian."""
    image = _image(debian)
    if not KEY.exists():
        install("openssh-client")
        run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", NAME, "-f", KEY)
    with step(f"Starting {', '.join(addresses)}"):
        for host, address in addresses.items():
            if not succeeds("docker", "container", "inspect", container(host)):
                run(
                    *("docker", "create", f"--name={container(host)}", f"--hostname={host}", f"--label={NAME}"),
                    *(f"--network={NAME}", f"--ip={address}", *CONTAINER_OPTIONS, image, "/usr/local/sbin/boot"),
                )
            run("docker", "start", container(host))
        known = LOCAL / "known_hosts"
        keys = dict(line.split(" ", 1) for line in known.read_text().splitlines()) if known.exists() else {}
        keys |= {at: _admit(host) for host, at in addresses.items()}
        known.write_text("".join(f"{at} {key}\n" for at, key in keys.items()))


def _admit(host: str) -> str:
    """Let this checkout's key in, and return the host's own."""
    inside = ("docker", "exec", "--interactive", container(host))
    wait_for(f"sshd on {host}", lambda: succeeds(*inside, "systemctl", "is-active", "ssh"))
    run(*inside, "tee", "/root/.ssh/authorized_keys", stdin=KEY.with_suffix(".pub").read_text())
    return run(*inside, "cat", "/etc/ssh/ssh_host_ed25519_key.pub")


def _image(debian: int) -> str:
    image = f"{NAME}:{debian}-{hashlib.sha256((PACKAGES + MASKED + BOOT.read_text()).encode()).hexdigest()[:12]}"
    if succeeds("docker", "image", "inspect", image):
        return image
    install("mmdebstrap", "debian-archive-keyring")
    with step(f"Bootstrapping Debian {debian} for the hosts"):
        archive = SHARED / "host.tar"
        run(
            *(*AS_ROOT, "mmdebstrap", "--variant=minbase", f"--include={PACKAGES}", "--dpkgopt=force-unsafe-io"),
            f'--customize-hook=copy-in "{BOOT}" /usr/local/sbin',
            f'--customize-hook=chroot "$1" systemctl mask {MASKED}',
            '--customize-hook=rm "$1"/etc/ssh/ssh_host_*; mkdir -p -m 700 "$1/root/.ssh"',
            *({12: "bookworm", 13: "trixie"}[debian], archive),
        )
        run("docker", "import", f"--change=LABEL {NAME}=", archive, image)
        archive.unlink()
    return image


def remove() -> None:
    labelled = f"--filter=label={NAME}"
    if containers := run("docker", "ps", "--all", "--quiet", labelled).split():
        run("docker", "rm", "--force", "--volumes", *containers)
    if images := run("docker", "images", "--quiet", labelled).split():
        run("docker", "rmi", "--force", *set(images))
