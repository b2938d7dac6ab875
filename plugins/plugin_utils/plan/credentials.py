"""The cluster's secrets: made once, and changed only by a rotation. A value from the inventory wins."""

import base64
import copy
import hashlib
import secrets
from datetime import datetime, timedelta
from urllib.parse import urlsplit

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from ..contract import Json, certificates, timeouts
from ..inventory import external
from ..release.record import check_format
from .topology import OWN_CERTIFICATE, Plan, addresses_of, elects_a_broker, has_api_servers

FORMAT = 1
# Apple's systems refuse a server certificate that is valid for longer than 825 days. Only browsers see that one, so
# the cluster itself never stops for an expiry.
BROWSER_LIFE = timedelta(days=820)
# nginx verifies an upstream only by a DNS name, and hosts need none. So all API servers share this one.
API_NAME = "api-server.invalid"
# The certificate with which the database hosts log in to one another. PostgreSQL takes its title for the user.
MEMBER = "postgres"

# Each password, and the variable that can give it.
PASSWORDS = {
    "admin": "admin_password",
    "database": "database_password",
    "results": "results_password",
    "broker": "broker_password",
    "jwt": "jwt_secret",
    "session": "secret_key",
    "log-writer": None,
    "log-reader": None,
    "registry-push": None,
    "registry-pull": None,
    "backup": None,
    "reporter": None,
}


def complete(stored: Json | None, cluster: Json, plan: Plan, now: datetime, *, rotate: bool = False) -> Json:
    check_format("secrets.json", stored, FORMAT)
    kept = copy.deepcopy(stored) or {
        "format": FORMAT,
        "cluster": {"name": plan["name"], "id": secrets.token_hex(8)},
        "passwords": {},
        "fernet_keys": [],
        "ca": certificates.issue(f"airflow-hybrid {plan['name']}", now),
        "certificates": {},
    }
    kept["backup_key"] = kept.get("backup_key") or _backup_key()
    kept["retired"] = [old for old in kept.get("retired", []) if datetime.fromisoformat(old["until"]) > now]
    if rotate:
        _retire(kept, cluster, now)
    for name, variable in PASSWORDS.items():
        given = cluster[variable] if variable else None
        kept["passwords"][name] = given or kept["passwords"].get(name) or secrets.token_hex(32 if name == "jwt" else 20)
    if elects_a_broker(plan):
        kept["passwords"].setdefault("election", secrets.token_hex(20))
    theirs = {f"log-{login}-key": cluster[f"log_{login}_secret"] for login in external.LOG_LOGINS}
    theirs[OWN_CERTIFICATE] = plan["certificate"] and f"{cluster['certificate_key']}\n{plan['certificate']}\n"
    kept["passwords"] = {name: value for name, value in (kept["passwords"] | theirs).items() if value}
    first = cluster["fernet_key"] or next(iter(kept["fernet_keys"]), None) or _fernet_key()
    kept["fernet_keys"] = list(dict.fromkeys([first, *kept["fernet_keys"]]))
    for service, wanted in _servers(plan).items():
        issued = kept["certificates"].get(service)
        # Earlier names stay: containers that still run use them, and the release may yet be refused.
        earlier = issued or (kept["certificates"]["control"] if service == "internal" else {"names": []})
        names = sorted({*wanted, *earlier["names"]})
        life = BROWSER_LIFE if service == "control" else certificates.LONG_LIFE
        if rotate or not issued or issued["names"] != names or certificates.expiry(issued) - now < life / 2:
            is_login = service == MEMBER
            kept["certificates"][service] = certificates.issue(service, now, names, kept["ca"], life, client=is_login)
    return kept


def _servers(plan: Plan) -> dict[str, list[str]]:
    """Each certificate's names."""
    servers = {group: addresses_of(plan, group) for group in plan["addresses"]}
    servers["internal"] = servers["control"]
    servers["control"] = [*servers["control"], str(urlsplit(plan["url"]).hostname)]
    if has_api_servers(plan):
        servers["api"] = [API_NAME, "127.0.0.1"]
    if "database" in plan["several"]:
        servers[MEMBER] = [*servers["database"], "127.0.0.1"]
    return servers


def _retire(kept: Json, cluster: Json, now: datetime) -> None:
    """Running tasks hold tokens of the JWT key, so that stays. Their log login lasts as long as they can."""
    until = now + timedelta(seconds=timeouts.patience(cluster["config"]).longest_task, days=1)
    kept["retired"].append({"log-writer": kept["passwords"]["log-writer"], "until": until.isoformat()})
    kept["passwords"] = {"jwt": kept["passwords"]["jwt"]}
    if not cluster["fernet_key"]:
        kept["fernet_keys"].insert(0, _fernet_key())


def retired_logins(kept: Json) -> list[str]:
    return [base64.b64encode(f"log-writer:{old['log-writer']}".encode()).decode() for old in kept.get("retired", [])]


def logins(kept: Json, cluster: Json, plan: Plan, built_in: str) -> list[Json]:
    """The registries that this cluster knows, with its own under the login `built_in`."""
    ours = dict.fromkeys([*plan["registries"].values(), plan["registry"]])
    known = [{"registry": it, "username": built_in, "password": kept["passwords"][built_in]} for it in ours]
    return known + [login for login in own_logins(cluster) if login["registry"] not in ours]


def answering(kept: Json, cluster: Json, plan: Plan, built_in: str) -> list[Json]:
    """The same for a host, which asks the gateways in turn. It begins with the one that bakes."""
    ours = {host: plan["registries"][host] for host in plan["gateways"]}
    return logins(kept, cluster, plan | {"registries": ours, "registry": ours[plan["control"]]}, built_in)


def own_logins(cluster: Json) -> list[Json]:
    registries = {_registry(name) for name in (cluster["image"], cluster["image_repository"]) if name}
    login = {"username": cluster["registry_username"], "password": cluster["registry_password"]}
    if helper := cluster["registry_credential_helper"]:
        login = {"helper": helper}
    return [{"registry": registry, **login} for registry in sorted(registries) if any(login.values())]


def _registry(image: str) -> str:
    """Docker's rule: a first part that cannot be a host is an account on Docker Hub."""
    first = image.partition("/")[0]
    return first if "." in first or ":" in first or first == "localhost" else "docker.io"


def htpasswd(kept: Json, *users: str) -> str:
    """A fast hash is enough: these passwords are always long and random."""
    digests = {
        user: hashlib.sha1(kept["passwords"][user].encode()).digest() for user in users if user in kept["passwords"]
    }
    return "".join(f"{user}:{{SHA}}{base64.b64encode(digest).decode()}\n" for user, digest in digests.items())


def _fernet_key() -> str:
    return base64.urlsafe_b64encode(secrets.token_bytes(32)).decode()


def _backup_key() -> Json:
    """age encrypts to SSH keys too."""
    key = Ed25519PrivateKey.generate()
    private = key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.OpenSSH, serialization.NoEncryption()
    )
    public = key.public_key().public_bytes(serialization.Encoding.OpenSSH, serialization.PublicFormat.OpenSSH)
    return {"private": private.decode(), "public": public.decode()}
