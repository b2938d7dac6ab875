"""Make the plan for this run, or refuse the run."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from ..plugin_utils.contract import Json
from ..plugin_utils.fingerprint import fingerprint
from ..plugin_utils.inventory import own_certificate
from ..plugin_utils.io import git
from ..plugin_utils.io.action import Action
from ..plugin_utils.plan import backups, brokers, credentials, host_checks, report, run_checks, topology
from ..plugin_utils.refusal import refuse
from ..plugin_utils.release import record, rollout


class ActionModule(Action):
    def act(self, **arguments: Any) -> Json:
        inventory, stored, purpose = arguments["inventory"], arguments["stored"], arguments["purpose"]
        keep_workers = purpose != "deploy"
        cluster, facts, recorded = inventory["cluster"], self.facts(), record.load(stored["record"])
        refuse(run_checks.hosts(inventory, facts, recorded, (stored["secrets"] or {}).get("cluster")))
        rotate = arguments.get("rotate", False)
        if recorded["restoring"] and not arguments.get("restore"):
            refuse(["A restore was interrupted. Run playbooks/restore.yml again."])
        if rotate and (not recorded["current"] or inventory["hosts"].keys() - facts.keys()):
            refuse(["A rotation needs a deployed cluster, and all of its hosts: leave out --limit."])
        made = topology.make(inventory, facts, recorded, keep_workers=keep_workers)
        refuse(host_checks.problems(made, facts))

        commits = {} if keep_workers or rotate else git.commits(inventory)
        if "older_commit" not in cluster["force"]:
            refuse(run_checks.commits(commits, recorded))
        kept = stored["secrets"]
        if made["control"] in facts and not keep_workers:
            kept = credentials.complete(kept, cluster, made, datetime.now(UTC), rotate=rotate)
            refuse(run_checks.passwords(inventory, facts, stored["secrets"], kept))
        elif not recorded["current"]:
            refuse(["Nothing is deployed yet. Run site.yml for all hosts."])
        elif purpose != "undo" and recorded["wiring"] != rollout.wiring(made):
            refuse(["The inventory changes an address or the executors. That takes site.yml, for all hosts."])
        if purpose == "undo" and recorded["reached_by"]:
            made, kept = topology.as_it_was(made, kept, recorded["reached_by"])
        if new_engine := brokers.is_replaced(recorded, made["broker_engine"]):
            refuse(run_checks.new_engine(inventory, facts, purpose))
        if made["kubernetes"] and not keep_workers:
            from ..plugin_utils.io.kubernetes import Kubernetes

            refuse(Kubernetes(cluster["kubeconfig"]).problems(made["kubernetes"], kept["cluster"]))
        for line in report.worker_changes(made, recorded):
            self.say(line)
        database, keepers = made["database"], [facts.get(host) for host in made["keepers"]]
        backs_up = purpose == "deploy" and database in made["hosts"]
        if backs_up and "backup_key" not in kept:
            refuse([f"This run gives {database} its first backups, so --limit must not leave out {made['control']}."])
        served = own_certificate.served(cluster, kept)
        return {
            "purpose": purpose,
            "rotate": rotate,
            "secrets_digest": fingerprint(kept),
            "backup": backups.settings(made, inventory, kept) if backs_up else None,
            "needs_backup": backs_up and any(known and not known["backups"] for known in keepers),
            "new_engine": new_engine,
            "logins_to_try": run_checks.logins_to_try(made, recorded, cluster) if purpose == "deploy" else None,
            "index_to_try": None if recorded["current"] else _index(cluster),
            "components": [
                (host, name)
                for host in (made["control"], *made["peers"])
                for name in ("scheduler", "dag-processor", "triggerer", "api-server")
                if name in (facts.get(host) or {}).get("containers", {})
            ],
            "rabbitmq": brokers.rabbitmq(kept),
            "retired_logins": credentials.retired_logins(kept),
            "plan": made,
            "commits": commits,
            "secrets": kept,
            "tls": {name: pair["key"] + pair["certificate"] for name, pair in served.items()},
            "push_logins": credentials.logins(kept, cluster, made, "registry-push"),
            "pull_logins": credentials.logins(kept, cluster, made, "registry-pull"),
            "registry_users": credentials.htpasswd(kept, "registry-push", "registry-pull"),
            "log_users": credentials.htpasswd(kept, "log-writer", "log-reader", "backup"),
        }


def _index(cluster: Json) -> Json | None:
    """Once a cluster runs, the bake is the first to change anything, and finds such faults itself."""
    if cluster["image"] or not cluster["package_index"]:
        return None
    return {
        "url": cluster["package_index"],
        "proxy": cluster["package_proxy"],
        "no_proxy": cluster["package_no_proxy"],
        "ca": Path(cluster["package_ca_file"]).read_text("ascii", "ignore") if cluster["package_ca_file"] else None,
    }
