"""Whether each host can do what the plan asks of it, by the facts that the survey found."""

from collections.abc import Iterator

from ..contract import Json
from .topology import MEMBER_PORTS, Plan

PORTS = {
    "control": ("web", "internal", "registry", "api"),
    "peers": ("api",),
    "database": ("database",),
    "broker": ("broker",),
}
# MiB, below which a group's services do not start.
MEMORY = {"control": 1800, "peers": 1400, "database": 400, "broker": 200, "workers": 900}
DISK = {"control": 6000, "peers": 3000, "database": 1000, "broker": 200, "workers": 3000}
# Seconds. The survey's own delays are in the reading too.
MOST_SKEW = 120


def problems(plan: Plan, facts: dict[str, Json | None], of_control: Json) -> Iterator[str]:
    """`of_control` has the control host's architecture and clock, for a run whose --limit leaves it out."""
    control = facts.get(plan["control"]) or of_control
    for host, planned in plan["hosts"].items():
        if not (known := facts[host]) or not planned["owned"]:
            continue
        if planned["missing_packages"] and known["system"].split()[0] not in {"debian", "ubuntu"}:
            yield (
                f"{host} runs {known['system'].strip()}, and needs Debian's {', '.join(planned['missing_packages'])}. "
                "Use Debian 13."
            )
        if "redis-server" in planned["missing_packages"] and known["system"] == "ubuntu 22.04":
            yield (
                f"{host} runs ubuntu 22.04, whose Redis is older than 6.2. Install a newer redis-server there, "
                "set airflow_broker_engine to rabbitmq, or use another host."
            )
        if planned["docker"] and known["architecture"] != control["architecture"]:
            yield (
                f"{host} is {known['architecture']} and {plan['control']} is {control['architecture']}, "
                "but they run one image. Use hosts of one architecture."
            )
        is_member = "database" in planned["groups"] and "database" in plan["several"]
        if is_member and "patroni" in planned["missing_packages"]:
            for port in sorted(set(MEMBER_PORTS.values()) & set(known["ports"])):
                yield f"{host}: the port {port} is in use, and several database hosts need it. Free it."
        # A host that is ours already must be able to take the release that mends it.
        if not known["owner"]:
            yield from _new_host(host, planned["groups"], known, plan)
            if (skew := abs(known["clock"] - control["clock"])) > MOST_SKEW:
                yield f"The clocks of {host} and {plan['control']} differ by {skew:.0f} s. Set both by NTP."


def _typed(group: str) -> str:
    return "control" if group == "peers" else group


def _new_host(host: str, groups: list[str], known: Json, plan: Plan) -> Iterator[str]:
    for what, found, needs in (("memory", known["memory"], MEMORY), ("free disk in /var/lib", known["disk"], DISK)):
        if found < (least := sum(needs.get(group, 0) for group in groups)):
            yield f"{host} has {found} MiB of {what}, and needs {least} MiB as {' and '.join(map(_typed, groups))}."
    for group in groups:
        for port in (plan["ports"][name] for name in PORTS.get(group, ())):
            if port in known["ports"]:
                yield f"{host}: the port {port} is in use, and the group airflow_{_typed(group)} needs it. Free it."
