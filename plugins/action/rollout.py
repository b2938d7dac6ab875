"""Choose the release, say what it changes, and work out the steps that put it in place."""

from typing import Any

from ..plugin_utils.contract import Json, versions
from ..plugin_utils.io import git
from ..plugin_utils.io.action import Action
from ..plugin_utils.plan import credentials, registries, report
from ..plugin_utils.refusal import PlanError, refuse
from ..plugin_utils.release import choice, gate, record, rollout, steps


class ActionModule(Action):
    def act(self, **arguments: Any) -> Json:
        """`site` is what the action `plan` returns, and `baked` what the role `image` does, if it ran."""
        site, cluster, facts, baked = (arguments[name] for name in ("site", "cluster", "facts", "baked"))
        plan, stored, purpose = site["plan"], site["stored"], site["purpose"]
        recorded, roster = record.load(stored["record"]), stored["roster"] or {}
        own_registries = recorded["gateways"] | plan["registries"]

        if purpose == "rollback":
            release = choice.previous(recorded)
        elif purpose == "deploy" and baked:
            shared, commit = record.shared_settings(cluster), next(iter(site["commits"].get("DAGs", [])), None)
            release = choice.of_image(baked, shared, recorded["current"], git.deployed(site["commits"]), commit)
        elif current := recorded["current"]:
            release = current
        else:
            raise PlanError("Nothing is deployed yet. Run site.yml for all hosts.")
        release = release | {"image": registries.renamed(release["image"], own_registries, plan["registry"])}
        if purpose == "deploy" and not baked and not site["rotate"]:
            self.say(f"{plan['control']} is left out by --limit, so release {release['id']} stays.")
        if purpose != "undo":
            choice.check_not_rolled_back(release, recorded, cluster["force"])
            wanted, present = release["report"]["schema"], recorded["prepared"].get("schema")
            # An earlier bake did not say whether its version was named.
            named = release["report"].get("version_named", True) or cluster["version"] == versions.airflow_of(wanted)
            refuse(filter(None, [versions.refusal(wanted, present, named=named)]))
            if not self._task.check_mode:
                refuse(rollout.missing_images(plan, release))
            if not cluster["skip_checks"]:
                refuse(gate.problems(release["report"], plan))

        running = [it["image"] for known in facts.values() if known for it in known["containers"].values()]
        there = rollout.Cluster(recorded, site["secrets"], roster.get("workers", {}), running, roster.get("control"))
        logins = credentials.logins(site["secrets"], cluster, plan, "registry-pull")
        made = rollout.make(plan, release, there, logins, purpose)
        if made["record_holding"] and plan["database"] not in plan["keepers"]:
            refuse(["An upgrade takes a backup, so --limit must not leave out the database host."])
        # A commit that changes nothing here is no newer than its parent.
        if baked and made["record_after"] != recorded:
            made["record_after"]["commits"] = recorded["commits"] | site["commits"]
        if cluster["skip_checks"] and made["unproved"]:
            made["record_after"]["proved"] = None
        if made["at_risk"]:
            made["at_risk"]["seconds"] = cluster["release_wait"]
        for line in report.release_changes(plan, release, recorded["current"]):
            self.say(line)
        return steps.argument(site, made, cluster, facts, baked)
