"""What the entry point prepares so that ordinary tasks work: an AIRFLOW_HOME to write to, and the company's CA."""

from contextlib import suppress
from pathlib import Path

from ..contract.settings import CODE, DAGS, PUBLIC_CAS, TASK_CA

HOME = Path("/tmp/airflow-home")
BUNDLE = Path("/tmp/ca-bundle.crt")
# OpenSSL reads the first, and these tools and libraries each have their own.
BUNDLE_VARIABLES = (
    *("SSL_CERT_FILE", "AWS_CA_BUNDLE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "GRPC_DEFAULT_SSL_ROOTS_FILE_PATH"),
    *("HTTPLIB2_CA_CERTS", "NODE_EXTRA_CA_CERTS", "PIP_CERT", "REQUESTS_CA_BUNDLE"),
)


def make_home(dags: Path | None = None) -> Path:
    """The code stays read-only, and is linked there, as in $AIRFLOW_HOME/dags. Each version of the DAGs has its own."""
    home = HOME.with_name(f"{HOME.name}-{dags.name}") if dags else HOME
    home.mkdir(exist_ok=True)
    for entry in CODE.iterdir():
        link, target = home / entry.name, dags if dags and entry == DAGS else entry
        # An earlier task may have changed it.
        if link.is_symlink() and link.readlink() != target:
            link.unlink(missing_ok=True)
        with suppress(FileExistsError):
            link.symlink_to(target)
    return home


def trust() -> dict[str, str]:
    if not TASK_CA.exists():
        return {}
    draft = BUNDLE.with_suffix(".new")
    draft.write_bytes(Path(PUBLIC_CAS).read_bytes() + b"\n" + TASK_CA.read_bytes())
    draft.replace(BUNDLE)
    return dict.fromkeys(BUNDLE_VARIABLES, str(BUNDLE))
