"""From what each control and database host keeps to the newest of it, and to the hosts that a run goes through."""

from ..contract import Json
from ..inventory.asked import Inventory
from ..inventory.redundancy import majority
from ..refusal import PlanError

FILES = ("secrets", "record", "roster")


def asked(inventory: Inventory) -> list[str]:
    groups = inventory["groups"]
    return list(
        dict.fromkeys([*groups["control"], *groups["peers"], *groups["database"] * bool(groups["database"][1:])])
    )


def newest(inventory: Inventory, answers: dict[str, Json], in_run: list[str], now: int) -> Json:
    """`answers` are those of the module `stored`, and `now` is in milliseconds."""
    groups = inventory["groups"]
    present = [host for host in groups["control"] if host in answers]
    _need_most(groups["control"], present, "cannot be reached")
    # A database host's copy has no roster. A control host that has lost its gateway may still have the newest.
    former = [host for host in groups["peers"] if answers.get(host, {}).get("serials", {}).get("roster")]
    holders = sorted([*present, *former], key=lambda host: not answers[host]["roster"])
    files, serial = {}, 0
    for name in FILES:
        best = max(holders, key=lambda host: (bool(answers[host][name]), answers[host]["serials"][name]))
        files[name], serial = answers[best][name], max(serial, answers[best]["serials"][name])
    if "lost_host" not in inventory["cluster"]["force"] and (voters := (files["record"] or {}).get("gateways")):
        keeping = [host for host in holders if host in voters and answers[host]["record"]]
        _need_most(list(voters), keeping, "cannot be reached, or has lost the record")

    fresh = [host for host in present if all(answers[host][name] == files[name] for name in FILES)]
    lead = min(present, key=lambda host: (host not in in_run, host not in fresh, not answers[host]["record"]))
    backups = _leader(groups["database"], answers) if groups["database"] else lead
    away = [host for host in asked(inventory) if host not in answers and host not in groups["peers"]]
    return files | {
        "inventory": inventory | {"lead": lead, "backups": backups, "away": away},
        "host": answers[lead]["host"],
        "dags": next((answers[host]["dags"] for host in present if answers[host]["dags"]), None),
        "behind": fresh != present,
        # By the clock too, so that it passes a number that an interrupted run left on a host that is away.
        "serial": max(serial + 1, now) if serial or groups["control"][1:] else None,
        "former": former,
        "keepers": [it for it in dict.fromkeys([*present, *groups["database"]]) if it not in away],
    }


def _need_most(hosts: list[str], there: list[str], what: str) -> None:
    if len(there) < majority(len(hosts)):
        missing = ", ".join(host for host in hosts if host not in there)
        rule = f" Most of {', '.join(hosts)} must be there, or the record could be an old one." * bool(hosts[1:])
        raise PlanError(f"{missing}, of the group airflow_control, {what}. Nothing was changed.{rule}")


def _leader(hosts: list[str], answers: dict[str, Json]) -> str:
    """Before the first election, it is the host with the data."""
    order = ["leader", "data", "member", "empty", None]
    return min(hosts, key=lambda host: order.index(answers.get(host, {}).get("database")))
