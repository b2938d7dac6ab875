"""The archive: its secrets, pgBackRest's settings for each host, and what a restore and the status make of it.

pgBackRest makes base backups where the repository is. So with an archive host, each side runs a TLS server for the
other. With a bucket, the leader does everything.
"""

import re
import secrets
from collections.abc import Iterator
from datetime import datetime

from ..contract import Json, certificates
from ..inventory import archive as asked
from ..inventory.asked import Inventory
from ..refusal import PlanError
from .topology import Plan

Facts = dict[str, Json | None]

PORT = 8432
STANZA = "airflow"
FOLDER = "/etc/airflow-hybrid-archive"
REPOSITORY = "/var/lib/airflow-hybrid/archive"
# Half of the minute that may be lost. The other half is for sending. An uninstall removes the folder, and leaves
# PostgreSQL running.
POSTGRESQL_ON = f"""\
archive_mode = on
archive_timeout = 30s
archive_command = 'test ! -d {FOLDER} || python3 -I /usr/local/lib/airflow-hybrid/archive.py pgbackrest %p'
"""
POSTGRESQL_OFF = "archive_mode = off\n"


def _hosts(inventory: Inventory) -> list[str]:
    return asked.hosts(inventory["groups"], inventory["cluster"])


def _address(inventory: Inventory, host: str) -> str:
    return str(inventory["hosts"][host]["address"])


def _common_name(address: str) -> str:
    return address[:64]


def complete(kept: Json, inventory: Inventory, now: datetime, *, rotate: bool = False) -> Json:
    """The passphrase never changes, and stays while the archive is off: nothing else opens what is archived.

    The CA is the archive's own, since a client certificate from the cluster's is a login to other services.
    """
    if not _hosts(inventory):
        return kept
    own = kept.get("archive") or {
        "id": secrets.token_hex(8),
        "passphrase": secrets.token_hex(32),
        "ca": certificates.issue(f"airflow-hybrid archive {kept['cluster']['id']}", now),
        "certificates": {},
    }
    issued = {}
    for address in (_address(inventory, host) for host in _hosts(inventory) if inventory["groups"]["archive"]):
        # pgBackRest 2.45 finds an IP address only in the common name, and only where there is no other name.
        names = None if re.fullmatch(r"[0-9.]+|.*:.*", address) else [address]
        earlier = None if rotate else own["certificates"].get(address)
        issued[address] = earlier or certificates.issue(_common_name(address), now, names, own["ca"], client=True)
    return kept | {"archive": own | {"certificates": issued}}


def problems(inventory: Inventory, facts: Facts, kept: Json) -> Iterator[str]:
    groups, own = inventory["groups"], kept.get("archive")
    reached = {host: known for host in _hosts(inventory) if (known := facts.get(host))}
    for host, known in reached.items():
        if not own or (groups["archive"] and _address(inventory, host) not in own["certificates"]):
            yield f"This run sets up the archive on {host}, so --limit must not leave out {inventory['lead']}."
        if groups["archive"] and PORT in known["ports"] and not known["archive"]:
            yield f"{host}: the port {PORT} is in use, and the archive needs it. Free it."
        for keeper in reached.keys() & groups["archive"]:
            if known["system"] != reached[keeper]["system"]:
                yield (
                    f"{host} runs {known['system']} and {keeper} runs {reached[keeper]['system']}, but pgBackRest "
                    "talks only to its own version. Use one system on both, or set airflow_archive_to_bucket."
                )


def postgresql(inventory: Inventory, facts: Json) -> Json:
    """For the argument of the role `database`. It is empty on a host that never archived."""
    if _hosts(inventory):
        return {"archive": POSTGRESQL_ON}
    return {"archive": POSTGRESQL_OFF} if facts.get("archive") else {}


def roles(host: str, facts: Json, plan: Plan, inventory: Inventory, kept: Json) -> Json:
    groups = inventory["groups"]
    if host not in _hosts(inventory):
        return {"stops_archive": bool(facts.get("archive"))}
    own, files = kept["archive"], {}
    if host in groups["database"]:
        files["database.conf"] = _database(inventory, own)
    if host in groups["archive"]:
        files["repository.conf"] = _repository(inventory, own)
    if groups["archive"]:
        pair = own["certificates"][_address(inventory, host)]
        files["server.conf"] = _server(host, inventory, ipv6=facts.get("ipv6", False))
        files |= {"host.pem": pair["key"] + pair["certificate"], "ca.crt": own["ca"]["certificate"]}
    every = ("database.conf", "repository.conf", "server.conf", "host.pem", "ca.crt")
    # Apart from the rest, which is sealed: another leader changes nothing on a host.
    first = list(dict.fromkeys([plan["database"], *groups["archive"]]))
    return {
        "archive": {
            "files": files,
            "stale": [name for name in every if name not in files],
            "repository": REPOSITORY if host in groups["archive"] else None,
            "port": PORT if groups["archive"] else None,
        },
        "archive_first": first if plan["hosts"].keys() >= set(first) else [],
    }


def _section(title: str, options: Json) -> str:
    """pgBackRest has no quoting. A value is the rest of its line."""
    listed = {name: value if isinstance(value, list) else [value] for name, value in options.items()}
    return f"[{title}]\n" + "".join(f"{name}={value}\n" for name, values in listed.items() for value in values)


def _ini(options: Json, own: Json | None = None) -> str:
    common = {"log-level-file": "off", "lock-path": "/var/lib/postgresql/airflow-archive/locks"}
    if own:
        common |= {"repo1-cipher-type": "aes-256-cbc", "repo1-cipher-pass": own["passphrase"], "compress-type": "zst"}
    return "# Managed by airflow-hybrid.\n" + _section("global", common | options)


def _remote(prefix: str, address: str, conf: str) -> Json:
    options = {"type": "tls", "port": PORT, "config": f"{FOLDER}/{conf}", "ca-file": f"{FOLDER}/ca.crt"}
    options |= dict.fromkeys(("cert-file", "key-file"), f"{FOLDER}/host.pem")
    return {f"{prefix}-host": address} | {f"{prefix}-host-{name}": value for name, value in options.items()}


def _retention(cluster: Json) -> Json:
    """In days, so that a base backup that mends a gap pushes no older one out."""
    return {"repo1-retention-full-type": "time", "repo1-retention-full": cluster["backup_keep"]}


def _database(inventory: Inventory, own: Json) -> str:
    cluster = inventory["cluster"]
    for keeper in inventory["groups"]["archive"]:
        place = _remote("repo1", _address(inventory, keeper), "repository.conf")
        return _ini(place | {"repo1-path": f"{REPOSITORY}/{own['id']}"}, own)
    bucket, key = cluster["backup_bucket"], cluster["backup_bucket_key_id"]
    place = {
        "type": "s3",
        "path": f"/{bucket['prefix']}archive-{own['id']}",
        "s3-endpoint": bucket["endpoint"],
        "s3-bucket": bucket["name"],
        "s3-region": cluster["backup_bucket_region"],
        "s3-uri-style": "path",
        "storage-ca-file": "/etc/ssl/certs/ca-certificates.crt",
    } | ({"s3-key": key, "s3-key-secret": cluster["backup_bucket_secret"]} if key else {"s3-key-type": "auto"})
    return _ini({f"repo1-{name}": value for name, value in place.items()} | _retention(cluster), own)


def _repository(inventory: Inventory, own: Json) -> str:
    options = {"repo1-path": f"{REPOSITORY}/{own['id']}"} | _retention(inventory["cluster"])
    servers: Json = {}
    for number, host in enumerate(inventory["groups"]["database"], 1):
        servers |= _remote(f"pg{number}", _address(inventory, host), "database.conf")
    return _ini(options, own) + _section(STANZA, servers)


def _server(host: str, inventory: Inventory, *, ipv6: bool) -> str:
    groups = inventory["groups"]
    clients = groups["database"] * (host in groups["archive"]) + groups["archive"] * (host in groups["database"])
    options = {
        "address": "::" if ipv6 else "0.0.0.0",
        "port": PORT,
        "ca-file": f"{FOLDER}/ca.crt",
        "auth": sorted({f"{_common_name(_address(inventory, client))}={STANZA}" for client in clients}),
    } | dict.fromkeys(("cert-file", "key-file"), f"{FOLDER}/host.pem")
    return _ini({f"tls-server-{name}": value for name, value in options.items()})


def restored(state: Json, cluster: Json, *, with_database: bool) -> Json:
    """With a time, the backup gives only the secrets and the record. `state` is what a restore would go on with."""
    if not cluster["restore_to"]:
        return state
    if not with_database:
        raise PlanError(
            "The database is live, so nothing was changed. To replace it with that of airflow_restore_to, "
            "add -e airflow_restore_overwrite=true."
        )
    if "archive" not in state["secrets"]:
        raise PlanError(
            "These secrets are from before the archive was set up, and cannot open it. Nothing was changed. "
            "Name a newer backup with airflow_restore_from, or leave out airflow_restore_to."
        )
    # The time may be before a migration. No image has this schema, so the release migrates.
    schema = f"{state['record']['prepared']['schema'] or 'unknown'} or another"
    return state | {"record": state["record"] | {"prepared": {"schema": schema}}}


def health(inventory: Inventory, facts: Facts) -> Iterator[tuple[str, str, str]]:
    """For the status: the host, the health, and what the archive covers. Only the leader has an opinion."""
    for host in (host for host in _hosts(inventory) if host in facts):
        if not (known := facts[host]):
            yield host, "unreachable", ""
        elif not known["archive"]:
            yield host, "not deployed", ""
        elif said := known["archive"].get("status"):
            yield host, said["health"], said["covers"]
