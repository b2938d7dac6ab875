"""What a backup needs, which one a restore takes, and what the cluster then keeps."""

from itertools import takewhile
from typing import NamedTuple

from ..contract import Json, reporting
from ..inventory.asked import Inventory
from ..refusal import PlanError
from ..release import record
from .topology import Plan, gateway_urls

FORMAT = 1


def settings(host: str, plan: Plan, inventory: Inventory, kept: Json) -> Json:
    """For the programs in roles/backup/files."""
    cluster, theirs = inventory["cluster"], plan["external"].get("database")
    gateways = gateway_urls(plan)
    paths = [url + plan["path"] + reporting.REPORT_PATH for url in gateways.values()]
    reports = {"urls": paths, "password": kept["passwords"].get("reporter")}
    copies = {name: f"{url}/backup-copies/" for name, url in gateways.items()}
    login = {name: cluster[f"backup_bucket_{name}"] for name in ("region", "key_id", "secret")}
    return {
        "keep": cluster["backup_keep"],
        "own_recipient": kept["backup_key"]["public"],
        "recipients": cluster["backup_recipients"],
        "copies": [url for name, url in copies.items() if name != host],
        # Of several gateways, the first that answers backs up the team's own database.
        "before": [copies[name] for name in takewhile(host.__ne__, copies)] if theirs else [],
        "ca": kept["ca"]["certificate"],
        "password": kept["passwords"]["backup"],
        "reports": reports if cluster["metrics_token"] else None,
        "bucket": cluster["backup_bucket"] and cluster["backup_bucket"] | login,
    } | (
        {"database": theirs | {"password": kept["passwords"]["database"], "ca": plan["services_ca"]}} if theirs else {}
    )


class Source(NamedTuple):
    """With no path, the control host's files come from the database host's copy."""

    path: str | None = None
    host: str | None = None
    with_database: bool = True


def choose(inventory: Inventory, facts: dict[str, Json | None], stored: Json, copy: Json) -> Source:
    cluster, groups = inventory["cluster"], inventory["groups"]
    control, database = str(inventory["lead"]), str(inventory["backups"])
    holders: dict[str, Json | None] = {
        host: known for host in (*groups["control"], *groups["database"]) if (known := facts.get(host))
    }
    holders |= {host: facts.get(host) for host in (control, database)}
    if missing := [host for host, known in holders.items() if not known]:
        raise PlanError(f"A restore needs {missing[0]}, which cannot be reached or is left out by --limit.")
    theirs, wanted = cluster["database_url"], cluster["restore_from"]
    live = (theirs or (holders[database] or {})["has_database"]) and not (stored["record"] or {}).get("restoring")
    spared, lost = live and not cluster["restore_overwrite"], not (stored["secrets"] and stored["record"])
    if spared and not (theirs and lost):
        if not wanted and lost and copy["secrets"]:
            return Source(with_database=False)
        what = "airflow_database_url may name" if theirs else f"{database} has"
        raise PlanError(
            f"{what} a live Airflow database, so nothing was changed. "
            "To replace it with the backup, add -e airflow_restore_overwrite=true."
        )
    found = {
        path.rpartition("/")[2]: Source(path, host) for host, it in holders.items() for path in (it or {})["backups"]
    }
    if wanted:
        return found.get(wanted, Source(wanted))._replace(with_database=not spared)
    found = {name: source for name, source in found.items() if not name.endswith("-replaced.tar.age")}
    if not found:
        raise PlanError("No host has a backup. Name a file with -e airflow_restore_from=FILE.")
    return found[max(found)]._replace(with_database=not spared)


def restored(stored: Json, backup: Json, *, with_database: bool) -> Json:
    """What to go on with. Live secrets stay, since the hosts use them, and gain the backup's Fernet keys."""
    live = stored["secrets"] or backup["secrets"]
    keys = list(dict.fromkeys([*live["fernet_keys"], *backup["secrets"]["fernet_keys"]]))
    theirs = record.load(backup["record"])
    # The images may have gone with their registry, so the next release is like a first one.
    kept = record.load(stored["record"] or backup["record"]) | {
        "current": None,
        "previous": None,
        "proved": None,
        "executors": [],
        "gateways": {},
        "database_hosts": (stored["record"] or {}).get("database_hosts", []),
    }
    if with_database:
        kept |= {"prepared": {"schema": theirs["prepared"].get("schema")}, "database": None, "restoring": True}
        kept["encrypted_with"] = None
    return {"secrets": live | {"fernet_keys": keys}, "record": kept, "roster": None}
