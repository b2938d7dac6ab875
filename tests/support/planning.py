"""A cluster on paper: the plan's functions, run in the order in which site.yml runs them."""

from datetime import UTC, datetime

from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.inventory import asked as inventory
from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.plan import credentials, topology
from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.release import gate, record, rollout

NOW = datetime(2030, 1, 1, tzinfo=UTC)
FACTS = {"cores": 4, "memory": 16000, "architecture": "x86_64", "owner": None, "has_database": True}


def parse(workers=None, **variables):
    """An inventory with these workers, each with its own variables, and these variables for all."""
    workers = {"worker1": {}, "worker2": {}} if workers is None else workers
    groups = {"airflow_control": ["control1"], "airflow_database": ["db1"], "airflow_workers": list(workers)}
    groups["airflow_broker"] = ["broker1"] if workers else []
    hosts = {host: variables | workers.get(host, {}) for members in groups.values() for host in members}
    return inventory.parse(groups | {"all": list(hosts)}, hosts, "/team/inventory")


class Paper:
    def __init__(self):
        self.record, self.secrets, self.roster, self.marks = record.load(None), None, {}, None

    def deploy(self, asked, digest="a", report=None, unreachable=(), left_out=(), purpose="deploy", earlier=False):
        """An `earlier` image is one of the first release."""
        facts = {host: None if host in unreachable else FACTS for host in asked["hosts"] if host not in left_out}
        self.plan = topology.make(asked, facts, self.record, keep_workers=purpose != "deploy")
        self.secrets = credentials.complete(self.secrets, asked["cluster"], self.plan, NOW)
        image, shared = f"registry/airflow@sha256:{digest}", record.shared_settings(asked["cluster"])
        release = record.Release(
            id=record.release_id(image, shared),
            image=image,
            tags=[],
            shared=shared,
            report=gate.NO_REPORT
            | {"schema": "3.3.2"}
            | ({} if earlier else {"runtime": digest, "fails_over": True})
            | (report or {}),
            deployed={},
        )
        logins = credentials.logins(self.secrets, asked["cluster"], self.plan, "registry-pull")
        steps = rollout.make(
            self.plan, release, rollout.Cluster(self.record, self.secrets, self.roster, [], self.marks), logins, purpose
        )
        self.record, self.roster = steps["record_after"], steps["roster_after"]["workers"]
        self.marks = steps["roster_after"].get("control")
        return steps
