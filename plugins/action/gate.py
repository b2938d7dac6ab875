"""Parse the DAGs in the new image, and refuse a release that cannot run on this cluster."""

from typing import Any

from ..plugin_utils.contract import Json, verdict
from ..plugin_utils.inventory import task_pods
from ..plugin_utils.io.action import Action
from ..plugin_utils.plan.containers import Container, gate_container
from ..plugin_utils.refusal import PlanError, refuse
from ..plugin_utils.release import gate, record


class ActionModule(Action):
    _requires_connection = True

    def act(self, **arguments: Any) -> Json:
        image, cluster, plan = (arguments[name] for name in ("image", "cluster", "plan"))
        recorded, shared = record.load(arguments["record"]), record.shared_settings(cluster)
        current = recorded["current"]
        if current and arguments["judged"]:
            # The rollout holds its queues against today's workers.
            return {"report": current["report"]}

        secrets = arguments["secrets"] if current else None
        container = gate_container(image, shared, plan, secrets, task_pods.level_to_check(cluster))
        report = self._parse(container, skip=cluster["skip_checks"])
        problems = list(gate.problems(report, plan))
        # Without a running cluster to ask, someone may yet make the pool there.
        unsure: list[str] = []
        (problems if report.get("stored_pools") else unsure).extend(verdict.missing_pools(report, cluster["pools"]))
        for warning in verdict.warnings(report) + unsure + (problems if cluster["skip_checks"] else []):
            self._display.warning(warning)
        refuse([] if cluster["skip_checks"] else problems)
        if tests := arguments.get("tests"):
            result = self.module("admin", command="team_tests", container=container | {"image": tests})
            refuse([f"The tests in {cluster['tests_dir']} fail.\n{result['msg']}"] if result.get("failed") else [])
            self.say(f"Tests: {result['answer']['summary']}")
        return {"report": report | {"errors": []}}

    def _parse(self, container: Container, *, skip: bool) -> Json:
        result = self.module("admin", command="gate", container=container)
        if result.get("failed") and not skip:
            raise PlanError(result["msg"])
        if result.get("failed"):
            return gate.NO_REPORT | dict(
                self.module("admin", command="identity", container=container).get("answer", {})
            )
        return dict(result.get("answer", gate.NO_REPORT))
