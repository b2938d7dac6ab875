"""Parse the DAGs in the new image, and refuse a release that cannot run on this cluster."""

from typing import Any

from ..plugin_utils import gate, record
from ..plugin_utils.action import Action
from ..plugin_utils.common import Json, PlanError, refuse
from ..plugin_utils.containers import Container, gate_container


class ActionModule(Action):
    _requires_connection = True

    def act(self, **arguments: Any) -> Json:
        image, cluster, current = arguments["image"], arguments["cluster"], arguments.get("current")
        shared = record.shared_settings(cluster)
        if current and current["id"] == record.release_id(image, shared):
            # Whatever was wrong with its imports was let through when it was deployed.
            report = current["report"] | {"errors": []}
            if not report["schema"]:
                return {"report": current["report"]}
        elif self._task.check_mode:
            return {"report": gate.NO_REPORT}
        else:
            container = gate_container(image, shared, arguments["plan"], arguments["secrets"] if current else None)
            report = self._parse(container, skip=cluster["skip_checks"])
            for warning in gate.warnings(report):
                self._display.warning(warning)
        problems = list(gate.problems(report, arguments.get("plan")))
        for problem in problems if cluster["skip_checks"] else ():
            self._display.warning(problem)
        refuse([] if cluster["skip_checks"] else problems)
        return {"report": report | {"errors": []}}

    def _parse(self, container: Container, *, skip: bool) -> Json:
        arguments = {"command": "gate", "container": container}
        result = self._execute_module("airflow_hybrid.cluster.admin", arguments, task_vars=self.variables)
        if result.get("failed") and not skip:
            raise PlanError(result["msg"])
        report: Json = result.get("answer", gate.NO_REPORT)
        return report
