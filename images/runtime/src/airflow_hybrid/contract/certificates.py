"""The cluster's CA and its servers' certificates."""

import ipaddress
from datetime import datetime, timedelta

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from .settings import Json

LONG_LIFE = timedelta(days=20 * 365)


def expiry(issued: Json) -> datetime:
    return x509.load_pem_x509_certificate(issued["certificate"].encode()).not_valid_after_utc


def _general_name(name: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(name))
    except ValueError:
        return x509.DNSName(name)


def issue(
    title: str,
    now: datetime,
    names: list[str] | None = None,
    ca: Json | None = None,
    life: timedelta = LONG_LIFE,
    *,
    client: bool = False,
) -> Json:
    """A server's certificate for these names, or with no `ca` the CA's own. A `client` can also log in with it."""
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
        .not_valid_after(now + life)
        .add_extension(x509.BasicConstraints(ca=not ca, path_length=None if ca else 0), critical=True)
        # Python 3.13 refuses a chain without these three.
        .add_extension(usage, critical=True)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
        .add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(signer.public_key()), critical=False)
    )
    if names:
        builder = builder.add_extension(x509.SubjectAlternativeName(map(_general_name, names)), critical=False)
        uses = [ExtendedKeyUsageOID.SERVER_AUTH, *[ExtendedKeyUsageOID.CLIENT_AUTH] * client]
        builder = builder.add_extension(x509.ExtendedKeyUsage(uses), critical=False)
    pem = serialization.Encoding.PEM
    return {
        "names": names or [],
        "certificate": builder.sign(signer, hashes.SHA256()).public_bytes(pem).decode(),
        "key": key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()).decode(),
    }
