"""Each role's argument, for each host that runs it. The roles' meta/argument_specs.yml say what the keys mean."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

from ..addresses import in_url
from ..contract import Json
from ..fingerprint import fingerprint
from ..inventory.asked import Inventory
from ..release import record
from . import archive, backups, brokers, credentials, registries
from .topology import OWN_CERTIFICATE, Plan, addresses_of, elects_a_broker, internal_url

# With the role `host`, those that a seal covers.
SERVICES = ("registry", "gateway", "database", "broker", "backup", "archive")


@dataclass(frozen=True)
class Roles:
    plan: Plan
    inventory: Inventory
    kept: Json
    stored: Json
    """What the control host kept when the run began."""
    conf: dict[str, str]
    """What the chart's servers use too, by file name."""
    roles_id: str = ""
    former: Sequence[str] = ()
    """Control hosts that had a gateway, and may still have logs."""

    def of(self, host: str, facts: Json) -> Json:
        groups, plan = self.plan["hosts"][host]["groups"], self.plan
        roles: Json = {"host": self._host(host, facts), "reach": self._reach(host)}
        if host in plan["keepers"] and facts["secrets"] not in (None, fingerprint(self.kept)):
            roles["new_secrets"] = self.kept
        if "control" in groups:
            roles |= {"registry": self._registry(host), "gateway": self.gateway(host)}
        if host == plan["control"]:
            roles["image"] = self._image()
        if "database" in groups:
            roles["database"] = self._database(host) | archive.postgresql(self.inventory, facts)
        if "broker" in groups:
            roles["broker"] = self._broker(host)
        if host == plan["database"] and "database" in plan["several"] and not self._is_formed():
            roles["founds"] = {"backup": self._is_deployed() and facts["database"] == "data"}
        if plan["hosts"][host]["backs_up"]:
            settings = backups.settings(host, plan, self.inventory, self.kept)
            roles["backup"] = {"settings": settings, "restoring": self.conf["restoring.py"]}
        elif facts["backs_up"]:
            roles["stops_backups"] = True
        roles |= archive.roles(host, facts, plan, self.inventory, self.kept)
        services = {name: roles[name] for name in SERVICES if name in roles}
        if "registry" in services:
            services["registry"] = services["registry"] | {"new_nginx": None}
        roles["seal"] = fingerprint(
            self.roles_id, services, *(roles["host"][it] for it in ("docker", "control", "mirrors"))
        )
        lacks = any(roles["host"][name] for name in ("folders", "first_secrets", "owner", "packages", "lacking_ca"))
        is_sealed = facts.get("seals", {}).get("services") == roles["seal"]
        if is_sealed and not lacks and not plan["hosts"][host]["old_brokers"]:
            roles = {name: it for name, it in roles.items() if name not in {*SERVICES, "host", "seal"}}
        return {name: argument for name, argument in roles.items() if argument}

    def _is_formed(self) -> bool:
        return bool(record.load(self.stored["record"])["database_hosts"])

    def _host(self, host: str, facts: Json) -> Json:
        own, cluster, ca = self.plan["hosts"][host], self.inventory["cluster"], self.kept["ca"]["certificate"]
        is_new, proxy = own["owned"] and not facts["owner"], cluster["package_proxy"]
        environment = {"http_proxy": proxy, "https_proxy": proxy, "no_proxy": ",".join(cluster["package_no_proxy"])}
        return {
            "folders": [it for it in own["registry_trust"] if it not in facts["trusts"]]
            + ["/var/lib/airflow-hybrid"] * is_new,
            "first_secrets": self.kept if host in self.plan["keepers"] and not facts["secrets"] else None,
            "owner": self.kept["cluster"] if is_new else None,
            "packages": own["missing_packages"],
            "proxy": environment if proxy else {},
            "ca": ca,
            "lacking_ca": [it for it in own["registry_trust"] if facts["trusts"].get(it) != ca],
            "mirrors": own["mirrors"],
            "docker": own["docker"],
            "control": bool({"control", "peers"} & set(own["groups"])),
        }

    def _reach(self, host: str) -> Json:
        """Once a cluster runs, the bake is the first to change anything, and finds a wrong index itself."""
        own, cluster = self.plan["hosts"][host], self.inventory["cluster"]
        first_bake = "control" in own["groups"] and not (cluster["image"] or self._is_deployed())
        index = {"url": cluster["package_index"]} | {it: cluster[f"package_{it}"] for it in ("proxy", "no_proxy", "ca")}
        tried = {"doors": own["doors"], "paths": own["paths"], "index": index if first_bake and index["url"] else None}
        return tried if any(tried.values()) else {}

    def _is_deployed(self) -> bool:
        return bool((self.stored["record"] or {}).get("current"))

    def _registry(self, host: str) -> Json:
        return {
            "port": self.plan["ports"]["registry"],
            "ipv6": self.plan["hosts"][host]["ipv6"],
            "tls": self._tls("internal"),
            "users": credentials.htpasswd(self.kept, "registry-push", "registry-pull"),
            "new_nginx": "nginx" in self.plan["hosts"][host]["missing_packages"] or not self.stored["record"],
        }

    def _image(self) -> Json:
        cluster, recorded = self.inventory["cluster"], record.load(self.stored["record"])
        current, own = recorded["current"], self.plan["registries"]
        here = {"current": registries.seen_from(dict(current), own, self.plan["control"])} if current else {}
        # The first executor decides where a task with a queue runs.
        same_executor = self.plan["executors"][:1] == recorded["executors"][:1]
        return {
            "as_judged": current is not None and current["shared"] == record.shared_settings(cluster) and same_executor,
            "source": current and current.get("source", current["image"]),
            "repository": cluster["image_repository"] or f"{own[self.plan['control']]}/airflow",
            "ready": cluster["image"],
            "logins": credentials.answering(self.kept, cluster, self.plan, "registry-push"),
            "plan": self.plan,
            "record": (self.stored["record"] or {}) | here,
            "secrets": self.stored["secrets"],
        }

    def gateway(self, host: str) -> Json:
        plan, hosts = self.plan, self.inventory["hosts"]
        others = [name for name in plan["registries"] if name != host]
        sources = [internal_url(plan, hosts[name]["address"]) for name in (*others, *self.former)]
        login = {"password": self.kept["passwords"]["log-reader"], "ca": self.kept["ca"]["certificate"]}
        days = self.inventory["cluster"]["retention_days"] or 0
        return {
            **{name: plan["ports"][name] for name in ("web", "internal", "api")},
            "path": plan["path"],
            "peers": [in_url(hosts[name]["address"]) for name in (*others, *plan["peers"])],
            "is_one_of_several": bool(others),
            "log_copies": {"sources": sources, "days": days, **login} if sources else None,
            "ipv6": plan["hosts"][host]["ipv6"],
            "ca_file": f"/etc/docker/certs.d/{plan['registries'][host]}/ca.crt",
            "tls": self.kept["passwords"].get(OWN_CERTIFICATE) or self._tls("control"),
            "users": credentials.htpasswd(self.kept, "log-writer", "log-reader", "backup"),
            "retired_logins": credentials.retired_logins(self.kept),
            "retention_days": days,
            "retention_program": self.conf["log_retention.py"],
            "http_conf": self.conf["logs-http.conf"],
            "location_conf": self.conf["logs-location.conf"],
        }

    def _database(self, host: str) -> Json:
        passwords = self.kept["passwords"]
        results = {"celery": passwords["results"]} if self.plan["serves_results"] else {}
        election = {"election": passwords["election"]} if elects_a_broker(self.plan) else {}
        return {
            "member": self._member(host) if "database" in self.plan["several"] else None,
            "port": self.plan["ports"]["database"],
            "tls": self._tls("database"),
            "passwords": {"airflow": passwords["database"]} | results | election,
            "connections": self.plan["connections"],
            "shared_buffers": self.plan["hosts"][host]["shared_buffers"],
            "pgbouncer_conf": self.conf["pgbouncer.ini"],
        }

    def _member(self, host: str) -> Json:
        addresses = {name: in_url(address) for name, address in self.plan["several"]["database"].items()}
        return {
            "name": host,
            "addresses": addresses,
            "everywhere": "[::]" if self.plan["hosts"][host]["ipv6"] else "0.0.0.0",
            "tls": self._tls(credentials.MEMBER),
            "ca": self.kept["ca"]["certificate"],
            "cluster": self.kept["cluster"]["id"],
        }

    def _election(self) -> Json:
        """libpq's parameters."""
        login = {"user": "election", "dbname": "election", "password": self.kept["passwords"]["election"]}
        place = {"host": ",".join(addresses_of(self.plan, "database")), "port": self.plan["ports"]["database"]}
        return login | place | {"sslmode": "verify-full", "connect_timeout": 2}

    def _broker(self, host: str) -> Json:
        elects = elects_a_broker(self.plan)
        return {
            "is_one_of_several": "broker" in self.plan["several"],
            "election": {"login": self._election(), "ca": self.kept["ca"]["certificate"]} if elects else None,
            "engine": self.plan["broker_engine"],
            "port": self.plan["ports"]["broker"],
            "tls": self._tls("broker"),
            "password_hash": hashlib.sha256(self.kept["passwords"]["broker"].encode()).hexdigest(),
            "redis_conf": self.conf["redis.conf"],
            "rabbitmq": brokers.rabbitmq(self.kept),
            "replaced": self.plan["hosts"][host]["old_brokers"],
        }

    def _tls(self, service: str) -> str:
        pair = self.kept["certificates"][service]
        return str(pair["key"] + pair["certificate"])
