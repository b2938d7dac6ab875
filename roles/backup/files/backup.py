"""Backups, on the database host or, for the team's own database, on the control host. docs/backups.md
describes the format.

make LABEL [RECIPIENT...]   make one, prune, and bring the other copies in line; prints its path
load DUMP                   put a database dump in the database's place, with its DAGs paused
nightly                     make one, unless another host is the one to
resume                      unpause those DAGs; prints how many
revert BACKUP               put a backup of this cluster in the database's place, as it is
"""

import base64
import fcntl
import gzip
import json
import os
import re
import shutil
import ssl
import subprocess
import sys
import tarfile
import tempfile
import urllib.request
from contextlib import suppress
from datetime import datetime, timezone
from http.client import HTTPException
from pathlib import Path
from typing import Any

from services import restoring

FORMAT = 1
STATE = Path("/var/lib/airflow-hybrid")
BACKUPS = STATE / "backups"
SETTINGS = Path("/etc/airflow-hybrid-backup.json")
NAME = re.compile(r"\d{8}T\d{6}Z-(\w+)\.tar\.age")
AS_POSTGRES: dict[str, Any] = {"user": "postgres", "cwd": "/"}
# A user who owns one database can neither make nor rename one.
DROP_OWN_TABLES = """DO $$ DECLARE it record; BEGIN
FOR it IN SELECT relname, CASE relkind WHEN 'r' THEN 'TABLE' ELSE 'SEQUENCE' END AS kind FROM pg_class
    WHERE relnamespace = current_schema()::regnamespace AND relkind IN ('r', 'S') AND pg_has_role(relowner, 'USAGE')
LOOP EXECUTE format('DROP %s IF EXISTS %I CASCADE', it.kind, it.relname); END LOOP; END $$"""
ANY_OWNER = ("--no-owner", "--no-privileges", "--no-comments")


def _engine(settings: dict[str, Any]) -> str:
    return str(settings.get("database", {}).get("engine", "postgresql"))


def _ca_file(theirs: dict[str, Any], folder: Path) -> str:
    (folder / "ca.crt").write_text(theirs["ca"] or Path("/etc/ssl/certs/ca-certificates.crt").read_text())
    return str(folder / "ca.crt")


def _mysql(program: str, theirs: dict[str, Any], folder: Path, *options: str) -> dict[str, Any]:
    """How to run one of MariaDB's clients, which are the ones that Debian has, on the metadata database."""
    tls = ["--ssl-verify-server-cert", f"--ssl-ca={_ca_file(theirs, folder)}"] if theirs["tls"] else ["--skip-ssl"]
    login = [f"--{name}={theirs[name]}" for name in ("host", "port", "user")]
    words = [program, "--no-defaults", "--default-character-set=utf8mb4", "--max-allowed-packet=1G", *login, *tls]
    return {"args": [*words, *options, "--", theirs["name"]], "env": os.environ | {"MYSQL_PWD": theirs["password"]}}


def _login(settings: dict[str, Any], folder: Path) -> dict[str, Any]:
    """How to run one of PostgreSQL's programs on it."""
    if not (theirs := settings.get("database")):
        return AS_POSTGRES | {"env": os.environ | {"PGDATABASE": "airflow"}}
    login = {f"PG{name.upper()}": str(theirs[name]) for name in ("host", "port", "user", "password")}
    tls = {"PGSSLMODE": "verify-full" if theirs["tls"] else "disable", "PGSSLROOTCERT": _ca_file(theirs, folder)}
    return {"env": os.environ | login | tls | {"PGDATABASE": theirs["name"], "PGCONNECT_TIMEOUT": "30"}}


def make(label: str, *recipients: str) -> None:
    settings = json.loads(SETTINGS.read_bytes())
    backup = BACKUPS / f"{datetime.now(timezone.utc):%Y%m%dT%H%M%SZ}-{label}.tar.age"
    keys = [f"--recipient={key}" for key in (settings["own_recipient"], *settings["recipients"], *recipients)]
    with tempfile.TemporaryDirectory(dir=BACKUPS) as folder:
        work = Path(folder)
        (work / "manifest.json").write_text(json.dumps({"format": FORMAT, "engine": _engine(settings)}))
        _dump(settings, work / "database.dump")
        with subprocess.Popen(["age", *keys, f"--output={work}/backup"], stdin=subprocess.PIPE) as age:  # noqa: SIM117
            with tarfile.open(fileobj=age.stdin, mode="w|") as archive:
                for file in (
                    work / "manifest.json",
                    STATE / "secrets.json",
                    STATE / "record.json",
                    work / "database.dump",
                ):
                    archive.add(file, file.name)
        if age.returncode:
            sys.exit("age could not encrypt the backup.")
        _keep(work / "backup", backup)
    print(backup)
    # Each copy is tried, whatever becomes of the other.
    try:
        _mirror(settings)
    finally:
        if settings["bucket"] and label == "nightly":
            _upload(backup, settings["bucket"])


def nightly() -> None:
    settings = json.loads(SETTINGS.read_bytes())
    if "database" not in settings and _ask("SELECT pg_is_in_recovery()") == "t":
        return
    for url in settings["before"]:
        with suppress(OSError, HTTPException), _ask_gateway(settings, url, "GET"):
            return
    make("nightly")


def _dump(settings: dict[str, Any], file: Path) -> None:
    if _engine(settings) == "mysql":
        options = "--single-transaction", "--no-tablespaces", "--skip-add-locks", "--skip-triggers"
        how = _mysql("mariadb-dump", settings["database"], file.parent, *options)
        with subprocess.Popen(**how, stdout=subprocess.PIPE) as program, gzip.open(file, "wb", 1) as packed:
            packed.writelines(program.stdout or ())
        if program.returncode:
            sys.exit("mariadb-dump failed.")
        return
    grants = ["--no-privileges"] if "database" in settings else []
    with file.open("wb") as dump:
        subprocess.run(
            ["pg_dump", "--format=custom", *grants], stdout=dump, check=True, **_login(settings, file.parent)
        )


def _keep(draft: Path, backup: Path) -> None:
    with draft.open("rb") as file:
        os.fsync(file.fileno())
    draft.chmod(0o644)
    draft.rename(backup)


def kept(names: set[str], count: int) -> set[str]:
    """The newest of each label."""
    labels: dict[str, list[str]] = {}
    for name in sorted(names, reverse=True):
        labels.setdefault(name.partition("-")[2], []).append(name)
    return {name for newest in labels.values() for name in newest[:count]}


def _ask_gateway(settings: dict[str, Any], url: str, method: str, data: Any = None, **headers: str) -> Any:
    context = ssl.create_default_context(cadata=settings["ca"])
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=context))
    login = {"Authorization": "Basic " + base64.b64encode(f"backup:{settings['password']}".encode()).decode()}
    request = urllib.request.Request(url, data, login | headers, method=method)
    return opener.open(request, timeout=10 if url.endswith("/") else 120)


def _mirror(settings: dict[str, Any]) -> None:
    """Of several gateways, one may be away."""
    here = set(filter(NAME.fullmatch, os.listdir(BACKUPS)))
    for name in here - kept(here, settings["keep"]):
        (BACKUPS / name).unlink()
    failures = 0
    for url in settings["copies"]:
        try:
            _exchange(settings, url)
        except (OSError, HTTPException) as error:
            print(f"{url} has no copy: {error}", file=sys.stderr)
            failures += 1
    if failures > bool(settings["copies"][1:]):
        sys.exit(1)


def _exchange(settings: dict[str, Any], url: str) -> None:
    """Both ways, so that a host that replaces a lost one gets the older backups too."""

    def ask(method: str, name: str, data: Any = None, **headers: str) -> Any:
        return _ask_gateway(settings, url + name, method, data, **headers)

    here = set(filter(NAME.fullmatch, os.listdir(BACKUPS)))
    there = set(filter(NAME.fullmatch, (entry["name"] for entry in json.load(ask("GET", "")))))
    wanted = kept(here | there, settings["keep"])
    for name in there - wanted:
        ask("DELETE", name)
    for name in wanted - there:
        with (BACKUPS / name).open("rb") as file:
            ask("PUT", name, file, **{"Content-Length": str(os.fstat(file.fileno()).st_size)})
    for name in wanted - here:
        with (BACKUPS / "draft").open("wb") as draft:
            shutil.copyfileobj(answer := ask("GET", name), draft)
        if answer.length:
            sys.exit(f"The copy of {name} ended early.")
        _keep(BACKUPS / "draft", BACKUPS / name)


def _upload(backup: Path, bucket: dict[str, Any]) -> None:
    import boto3

    client = boto3.client(
        "s3",
        endpoint_url=bucket["endpoint"],
        region_name=bucket["region"],
        aws_access_key_id=bucket["key_id"],
        aws_secret_access_key=bucket["secret"],
        verify="/etc/ssl/certs/ca-certificates.crt",
    )
    client.upload_file(str(backup), bucket["name"], bucket["prefix"] + backup.name)


def load(dump: str) -> None:
    _replace(dump)
    _ask(*restoring.HOLD)


def resume() -> None:
    print(_ask(*restoring.RESUME))


def _ask(*statements: str) -> str:
    """In the metadata database, as its owner."""
    settings = json.loads(SETTINGS.read_bytes())
    with tempfile.TemporaryDirectory(dir=BACKUPS) as folder:
        if _engine(settings) == "mysql":
            how = _mysql("mariadb", settings["database"], Path(folder), "--batch", "--skip-column-names")
        else:
            options = "--no-psqlrc", "--quiet", "--tuples-only", "--single-transaction", "--set=ON_ERROR_STOP=1"
            how = {"args": ["psql", *options, "--file=-"], **_login(settings, Path(folder))}
        role = [] if "database" in settings else ["SET ROLE airflow"]
        return str(subprocess.check_output(**how, input=";".join([*role, *statements, ""]), text=True)).strip()


def _replace(dump: str) -> None:
    settings = json.loads(SETTINGS.read_bytes())
    if "database" not in settings:
        _load_beside(dump)
        return
    make("replaced")
    with tempfile.TemporaryDirectory(dir=BACKUPS) as folder:
        if _engine(settings) == "mysql":
            _load_mysql(dump, settings["database"], Path(folder))
            return
        subprocess.run(["pg_restore", *ANY_OWNER, f"--file={folder}/dump.sql", dump], check=True)
        at_once = "--no-psqlrc", "--quiet", "--single-transaction", "--set=ON_ERROR_STOP=1"
        steps = "--command=SET lock_timeout = '60s'", f"--command={DROP_OWN_TABLES}", f"--file={folder}/dump.sql"
        subprocess.run(["psql", *at_once, *steps], check=True, **_login(settings, Path(folder)))


def _load_mysql(dump: str, theirs: dict[str, Any], folder: Path) -> None:
    """MySQL cannot take a change of tables back. If this fails, the backup of the kind `replaced` has the old ones."""
    client = _mysql("mariadb", theirs, folder, "--batch", "--skip-column-names", "--binary-mode")
    tables = subprocess.check_output(**client, input=b"SHOW TABLES").replace(b"`", b"``").splitlines()
    with (folder / "dump.sql").open("w+b") as script, gzip.open(dump) as packed:
        script.write(b"SET foreign_key_checks = 0, lock_wait_timeout = 60;\n")
        script.writelines(b"DROP TABLE `%s`;\n" % table for table in tables)
        shutil.copyfileobj(packed, script)
        script.seek(0)
        subprocess.run(**client, stdin=script, check=True)


def _load_beside(dump: str) -> None:
    _sql(*restoring.BESIDE)
    contents = subprocess.check_output(["pg_restore", "--list", dump], text=True)
    # A dump of the team's own database names roles that this server lacks.
    owner = [] if " TABLE public dag_run airflow\n" in contents else [*ANY_OWNER, "--role=airflow"]
    with open(dump, "rb") as file:
        restore = ["pg_restore", "--exit-on-error", "--dbname=airflow_restored", *owner]
        subprocess.run(restore, stdin=file, check=True, **AS_POSTGRES)
    _sql(*restoring.SWAP)


def revert(backup: str) -> None:
    key = json.loads((STATE / "secrets.json").read_bytes())["backup_key"]["private"]
    with tempfile.TemporaryDirectory(dir=BACKUPS) as folder:
        decrypt = ["age", "--decrypt", "--identity=-", f"--output={folder}/plain", backup]
        subprocess.run(decrypt, input=key, text=True, check=True)
        subprocess.run(["tar", "--extract", "--file=plain", "database.dump"], cwd=folder, check=True)
        _replace(f"{folder}/database.dump")


def _sql(*statements: str) -> None:
    subprocess.run(
        ["psql", "--set=ON_ERROR_STOP=1", *(f"--command={it}" for it in statements)], check=True, **AS_POSTGRES
    )


def main() -> None:
    BACKUPS.mkdir(exist_ok=True)
    BACKUPS.chmod(0o755)
    fcntl.flock(os.open(BACKUPS, os.O_RDONLY), fcntl.LOCK_EX)
    for leftover in BACKUPS.glob("tmp*"):
        shutil.rmtree(leftover)
    commands: dict[str, Any] = {"make": make, "nightly": nightly, "load": load, "resume": resume, "revert": revert}
    commands[sys.argv[1]](*sys.argv[2:])


if __name__ == "__main__":
    main()
