"""Make the plan for this run, or refuse the run."""

from datetime import UTC, datetime
from typing import Any

from ..plugin_utils.contract import Json
from ..plugin_utils.io import context, git
from ..plugin_utils.io.action import Action
from ..plugin_utils.plan import archive, brokers, credentials, host_checks, report, run_checks, topology
from ..plugin_utils.plan.roles import Roles
from ..plugin_utils.refusal import refuse
from ..plugin_utils.release import record, rollout


class ActionModule(Action):
    def act(self, **arguments: Any) -> Json:
        """`restored` is what a restore brings, in the place of what the control host keeps."""
        found, facts, purpose = (arguments[name] for name in ("stored", "facts", "purpose"))
        inventory = found["inventory"]
        rotate, restored = arguments.get("rotate", False), arguments.get("restored")
        stored = {name: (restored or arguments)["stored"][name] for name in ("secrets", "record", "roster")}
        cluster, recorded, deploys = inventory["cluster"], record.load(stored["record"]), purpose == "deploy"
        refuse(run_checks.hosts(inventory, facts, recorded, (stored["secrets"] or {}).get("cluster")))
        if recorded["restoring"] and not restored:
            refuse(["A restore was interrupted. Run playbooks/restore.yml again."])
        if rotate and (not recorded["current"] or inventory["hosts"].keys() - facts.keys() or inventory["away"]):
            refuse(["A rotation needs a deployed cluster, and all of its hosts: leave out --limit."])
        plan = topology.make(inventory, facts, recorded, keep_workers=not deploys)
        refuse(host_checks.problems(plan, facts, found["host"]))

        commits = git.commits(inventory) if deploys and not rotate else {}
        if "older_commit" not in cluster["force"]:
            refuse(run_checks.commits(commits, recorded))
        kept = stored["secrets"]
        if plan["control"] in facts and deploys:
            kept = credentials.complete(kept, cluster, plan, datetime.now(UTC), rotate=rotate)
            kept = archive.complete(kept, inventory, datetime.now(UTC), rotate=rotate)
            refuse(run_checks.passwords(inventory, facts, stored["secrets"], kept))
        elif not recorded["current"]:
            refuse(["Nothing is deployed yet. Run site.yml for all hosts."])
        elif purpose != "undo" and recorded["wiring"] != rollout.wiring(plan):
            refuse(["The inventory changes an address or the executors. That takes site.yml, for all hosts."])
        if goes_back := purpose == "undo" and recorded["reached_by"]:
            plan, kept = topology.as_it_was(plan, kept, goes_back)
        if new_engine := brokers.is_replaced(recorded, plan["broker_engine"]):
            refuse(run_checks.new_engine(inventory, facts, purpose))
        if plan["kubernetes"] and deploys:
            from ..plugin_utils.io.kubernetes import Kubernetes

            refuse(Kubernetes(cluster["kubeconfig"]).problems(plan["kubernetes"], kept["cluster"]))
        for line in (*report.worker_changes(plan, recorded), *report.left_behind(plan, recorded, cluster)):
            self.say(line)
        if deploys and (database := plan["database"]) in plan["hosts"] and "backup_key" not in kept:
            refuse([f"This run gives {database} its first backups, so --limit must not leave out {plan['control']}."])
        refuse(archive.problems(inventory, facts, kept) if deploys else ())

        roles = Roles(
            plan, inventory, kept, stored, context.servers_conf(), roles_id := context.roles_id(), found["former"]
        )
        of_hosts = {host: roles.of(host, facts[host]) if deploys else {} for host in plan["hosts"]}
        for host in of_hosts.keys() & plan["gateways"] if goes_back else ():
            of_hosts[host]["gateway"] = roles.gateway(host)
        if restored and restored["dump"]:
            of_hosts[plan["database"]]["restore"] = {
                "dump": restored["dump"],
                "time": cluster["restore_to"],
                "record": stored["record"],
                "keepers": plan["keepers"],
                "serial": found["serial"],
                "running": topology.components(plan, facts),
            }
        return {
            "purpose": purpose,
            "rotate": rotate,
            "new_engine": new_engine,
            "plan": plan,
            "commits": commits,
            "secrets": kept,
            "stored": stored,
            "roles_id": roles_id,
            "live_dags": None if restored else found["dags"],
            **{name: found[name] for name in ("serial", "behind", "former")},
            "roles": of_hosts,
        }
