"""etcd, through its own command."""

from .host import Host

LOGIN = ("--cacert=/etc/etcd/ca.crt", "--cert=/etc/etcd/member.pem", "--key=/etc/etcd/member.pem")


def etcdctl(host: Host, address: str, *words: str) -> tuple[int, str, str]:
    limits = "--dial-timeout=2s", "--command-timeout=5s"
    environment = {"ETCDCTL_API": "3", "no_proxy": "*"}
    return host.attempt(
        "etcdctl", f"--endpoints=https://{address}:2379", *LOGIN, *limits, *words, environ_update=environment
    )
