"""Each server's configuration, and its start. The image's files in conf/ are shared with the roles."""

import base64
import hashlib
import os
import secrets
import shutil
import socket
import subprocess
from pathlib import Path

from . import CERTIFICATE, CONF, DATA, log_retention, secret, setting

# Each role, and the secret that is its password.
ROLES = {"airflow": "database", "scaler": "scaler"}
FIRST_STATEMENTS = """\
CREATE ROLE airflow LOGIN
CREATE ROLE scaler LOGIN
CREATE DATABASE airflow OWNER airflow
REVOKE ALL ON DATABASE airflow, postgres FROM PUBLIC
GRANT CONNECT ON DATABASE airflow TO scaler
"""


def postgresql() -> None:
    """It listens only inside its pod. PgBouncer beside it asks for the passwords."""
    data, draft = DATA / "17", DATA / "draft"
    if not data.exists():
        if draft.exists():
            shutil.rmtree(draft)
        subprocess.run(["initdb", "--username=postgres", "--auth=trust", "--data-checksums", draft], check=True)
        single = ["postgres", "--single", "-D", str(draft), "-c", "exit_on_error=on", "postgres"]
        subprocess.run(single, input=FIRST_STATEMENTS, text=True, check=True)
        draft.rename(data)
    # Kubernetes may have opened it to the pod's group, which PostgreSQL refuses.
    data.chmod(0o700)
    options = {"listen_addresses": "", "unix_socket_directories": "/tmp", "max_connections": 200} | setting(
        "postgresql"
    )
    os.execvp("postgres", ["postgres", "-D", str(data), *(f"--{name}={value}" for name, value in options.items())])


def pgbouncer() -> None:
    quoted = {role: secret(name).replace('"', '""') for role, name in ROLES.items()}
    Path("/tmp/userlist.txt").write_text("".join(f'"{role}" "{password}"\n' for role, password in quoted.items()))
    Path("/tmp/pgbouncer.ini").write_text(
        f"""\
[databases]
airflow = host=/tmp pool_size=100 max_db_connections=130
airflow_session = host=/tmp dbname=airflow pool_mode=session pool_size=10
{(CONF / "pgbouncer.ini").read_text()}
listen_port = 6432
max_client_conn = 10000
auth_file = /tmp/userlist.txt
client_tls_key_file = {CERTIFICATE}
client_tls_cert_file = {CERTIFICATE}
"""
    )
    os.execvp("pgbouncer", ["pgbouncer", "/tmp/pgbouncer.ini"])


def redis() -> None:
    password = hashlib.sha256(secret("broker").encode()).hexdigest()
    Path("/tmp/redis.conf").write_text(
        f"""\
include {CONF}/redis.conf
dir {DATA}
tls-port 6379
tls-cert-file {CERTIFICATE}
tls-key-file {CERTIFICATE}
user default on #{password} ~* &* +@all -@admin -flushall -flushdb
"""
    )
    os.execvp("redis-server", ["redis-server", "/tmp/redis.conf"])


def logs() -> None:
    (DATA / "logs").mkdir(exist_ok=True)
    Path("/tmp/htpasswd").write_text(
        "".join(f"{user}:{_hashed(secret(user))}\n" for user in ("log-writer", "log-reader"))
    )
    # nginx refuses to start with an IPv6 address on a kernel that has none.
    Path("/tmp/listen.conf").write_text("listen [::]:8443 ssl;\n" if socket.has_dualstack_ipv6() else "")
    if (days := setting("retention_days")) and not os.fork():
        log_retention.keep_cleaning(DATA / "logs", days)
    os.execvp("nginx", ["nginx", "-e", "stderr", "-c", str(CONF / "nginx.conf")])


def _hashed(password: str) -> str:
    salt = secrets.token_bytes(8)
    return "{SSHA}" + base64.b64encode(hashlib.sha1(password.encode() + salt).digest() + salt).decode()
