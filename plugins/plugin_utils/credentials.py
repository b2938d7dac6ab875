"""The cluster's secrets: made once, then only added to. A value from the inventory wins."""

import base64
import copy
import hashlib
import ipaddress
import secrets
from datetime import datetime, timedelta
from urllib.parse import urlsplit

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from .common import Json
from .plan import Plan
from .record import check_format

FORMAT = 1
CA_LIFE = timedelta(days=20 * 365)
# Apple's systems refuse a server certificate that is valid for longer than 825 days.
CERTIFICATE_LIFE = timedelta(days=820)
RENEW_BEFORE = timedelta(days=365)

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
}


def complete(stored: Json | None, cluster: Json, plan: Plan, now: datetime) -> Json:
    check_format("secrets.json", stored, FORMAT)
    kept = copy.deepcopy(stored) or {
        "format": FORMAT,
        "cluster": {"name": plan["name"], "id": secrets.token_hex(8)},
        "passwords": {},
        "fernet_keys": [],
        "ca": _certificate(f"airflow-hybrid {plan['name']}", now),
        "certificates": {},
    }
    for name, variable in PASSWORDS.items():
        given = cluster[variable] if variable else None
        kept["passwords"][name] = given or kept["passwords"].get(name) or secrets.token_hex(32 if name == "jwt" else 20)
    first = cluster["fernet_key"] or next(iter(kept["fernet_keys"]), None) or _fernet_key()
    kept["fernet_keys"] = list(dict.fromkeys([first, *kept["fernet_keys"]]))
    for service, address in plan["addresses"].items():
        issued = kept["certificates"].get(service)
        wanted = {address, str(urlsplit(plan["url"]).hostname)} if service == "control" else {address}
        # Earlier names stay: containers that still run use them, and the release may yet be refused.
        names = sorted(wanted.union(issued["names"] if issued else ()))
        if not _still_good(issued, names, now):
            kept["certificates"][service] = _certificate(service, now, names, kept["ca"])
    return kept


def logins(kept: Json, cluster: Json, plan: Plan, built_in: str) -> list[Json]:
    """The registries that this cluster knows, with its own under the login `built_in`."""
    known = [{"registry": plan["registry"], "username": built_in, "password": kept["passwords"][built_in]}]
    return known + [login for login in own_logins(cluster) if login["registry"] != plan["registry"]]


def own_logins(cluster: Json) -> list[Json]:
    registries = {name.partition("/")[0] for name in (cluster["image"], cluster["image_repository"]) if name}
    login = {"username": cluster["registry_username"], "password": cluster["registry_password"]}
    return [{"registry": registry, **login} for registry in sorted(registries) if login["username"]]


def htpasswd(kept: Json, *users: str) -> str:
    """A fast hash is enough: these passwords are always long and random."""
    digests = {user: hashlib.sha1(kept["passwords"][user].encode()).digest() for user in users}
    return "".join(f"{user}:{{SHA}}{base64.b64encode(digest).decode()}\n" for user, digest in digests.items())


def _fernet_key() -> str:
    return base64.urlsafe_b64encode(secrets.token_bytes(32)).decode()


def _still_good(issued: Json | None, names: list[str], now: datetime) -> bool:
    if not issued or issued["names"] != names:
        return False
    return x509.load_pem_x509_certificate(issued["certificate"].encode()).not_valid_after_utc - now > RENEW_BEFORE


def _general_name(name: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(name))
    except ValueError:
        return x509.DNSName(name)


def _certificate(title: str, now: datetime, names: list[str] | None = None, ca: Json | None = None) -> Json:
    """A server's certificate for these names, or with no `ca` the CA's own."""
    key = ec.generate_private_key(ec.SECP256R1())
    subject = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, title)])
    signer = serialization.load_pem_private_key(ca["key"].encode(), None) if ca else key
    if not isinstance(signer, ec.EllipticCurvePrivateKey):
        raise TypeError("The CA's key is not an elliptic curve key.")
    usage = x509.KeyUsage(
        digital_signature=True, key_cert_sign=not ca, crl_sign=not ca, content_commitment=False, key_encipherment=False,
        data_encipherment=False, key_agreement=False, encipher_only=False, decipher_only=False,
    )  # fmt: skip
    builder = (
        x509.CertificateBuilder()
        .subject_name(subject)
        .issuer_name(x509.load_pem_x509_certificate(ca["certificate"].encode()).subject if ca else subject)
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(now - timedelta(days=1))
        .not_valid_after(now + (CERTIFICATE_LIFE if ca else CA_LIFE))
        .add_extension(x509.BasicConstraints(ca=not ca, path_length=None if ca else 0), critical=True)
        # Python 3.13 refuses a chain without these three.
        .add_extension(usage, critical=True)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
        .add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(signer.public_key()), critical=False)
    )
    if names:
        builder = builder.add_extension(x509.SubjectAlternativeName(map(_general_name, names)), critical=False)
        builder = builder.add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
    pem = serialization.Encoding.PEM
    return {
        "names": names or [],
        "certificate": builder.sign(signer, hashes.SHA256()).public_bytes(pem).decode(),
        "key": key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()).decode(),
    }
