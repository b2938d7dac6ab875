"""The team's own certificate for the address that people use."""

from collections.abc import Iterator
from urllib.parse import urlsplit

from cryptography import x509
from cryptography.hazmat.primitives.serialization import load_pem_private_key

from ..contract import Json


def problems(cluster: Json, url: str) -> Iterator[str]:
    for name in filter(cluster.__contains__, ("services_ca", "task_ca")):
        try:
            x509.load_pem_x509_certificates(cluster[name].encode())
        except ValueError:
            yield f"airflow_{name}_file holds no certificate in PEM."
    if "PRIVATE KEY" in cluster.get("task_ca", ""):
        yield "airflow_task_ca_file holds a private key, which every task could read. Keep only the certificates."
    if not cluster["certificate_file"]:
        return
    try:
        first = x509.load_pem_x509_certificates(cluster["certificate"].encode())[0]
        names = first.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
    except (ValueError, x509.ExtensionNotFound):
        yield "airflow_certificate_file must begin with a server's certificate in PEM, with alternative names."
        return
    try:
        if load_pem_private_key(cluster["certificate_key"].encode(), None).public_key() != first.public_key():
            yield "airflow_certificate_key_file is not the key of the first certificate in airflow_certificate_file."
    except (ValueError, TypeError):
        yield "airflow_certificate_key_file must be a key in PEM, with no passphrase but that of Ansible Vault."
    host, covered = str(urlsplit(url).hostname), sorted(str(name.value).lower() for name in names)
    if not {host, f"*.{host.partition('.')[2]}"} & set(covered):
        yield f"airflow_certificate_file is for {', '.join(covered)}, and people use {host}. Set airflow_url."
