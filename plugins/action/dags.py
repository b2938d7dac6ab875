"""Release the DAG folder on the runtime that is running, and return the record to keep."""

import tarfile
import tempfile
from itertools import accumulate, takewhile
from pathlib import Path
from typing import Any

from ..plugin_utils.contract import Json, dag_versions
from ..plugin_utils.io import context, git
from ..plugin_utils.io.action import Action
from ..plugin_utils.plan import report, run_checks
from ..plugin_utils.refusal import PlanError, refuse
from ..plugin_utils.release import choice, record

# This much of what was saved last is sent unasked, which mostly saves a second round.
UNASKED_BYTES = 2 << 20


class ActionModule(Action):
    _requires_connection = True

    def act(self, **arguments: Any) -> Json:
        stored = arguments["stored"]
        inventory, cluster = stored["inventory"], stored["inventory"]["cluster"]
        recorded, commits = record.load(stored["record"]), git.commits(inventory)
        refuse(run_checks.dag_release(inventory, recorded, (stored["secrets"] or {}).get("cluster")))
        commits = {source: history for source, history in commits.items() if source == "DAGs"}
        refuse(() if "older_commit" in cluster["force"] else run_checks.commits(commits, recorded))
        current: Any = recorded["current"]
        refuse(
            []
            if Path(cluster["dags_dir"]).is_dir()
            else [f"airflow_dags_dir: there is no folder {cluster['dags_dir']}."]
        )
        files = context.dag_files(cluster)
        version_id = dag_versions.identify(manifest := dag_versions.manifest(files))
        release = choice.of_dags(version_id, current, git.deployed(commits))
        if version_id == stored["dags"] == record.dags_id(current):
            self.say(f"These DAGs are live already: {current['dags']}")
            return {}
        choice.check_not_rolled_back(release, recorded, cluster["force"])

        request = {"version": release["dags"], "force": cluster["skip_checks"], "dry": self._task.check_mode}
        answer = self._release({"request": request, "seconds": cluster["release_wait"], "files": manifest}, files)
        for warning in answer["warnings"]:
            self._display.warning(warning)
        release["report"] = current["report"] | answer["report"] | {"errors": []}
        for line in report.dag_changes(release, current):
            self.say(line)
        self.say(f"{'The gate has passed' if self._task.check_mode else 'Live'}: {release['dags']}")
        after = recorded | {
            "current": release,
            "previous": current if release["id"] != current["id"] else recorded["previous"],
            "commits": recorded["commits"] | commits,
            "rolled_back": [name for name in recorded["rolled_back"] if name != release["id"]],
        }
        return {"changed": True, "record": after}

    def _release(self, question: Json, files: dict[str, Path]) -> Json:
        newest = sorted(files, key=lambda name: files[name].stat().st_mtime, reverse=True)
        sizes = accumulate(question["files"][name]["size"] for name in newest)
        count = len(list(takewhile(lambda size: size < UNASKED_BYTES, sizes)))
        answer = self._send(question, {name: files[name] for name in newest[:count]})
        if "lacking" in answer:
            answer = self._send(question, {name: files[name] for name in answer["lacking"]})
        refuse(
            f"{files[name]} was saved again while it was sent. Run this again." for name in answer.get("lacking", ())
        )
        return answer

    def _send(self, question: Json, files: dict[str, Path]) -> Json:
        remote = self._connection._shell.join_path(self._make_tmp_path(), "dags.tar")
        try:
            with tempfile.TemporaryDirectory() as folder:
                with tarfile.open(archive := Path(folder, "dags.tar"), "w", dereference=True) as tar:
                    for name, file in files.items():
                        tar.add(file, name)
                self._transfer_file(str(archive), remote)
            result = self.module("admin", command="dags", arguments=question, input=remote)
        finally:
            self._remove_tmp_path(self._connection._shell.tmpdir)
        if result.get("failed"):
            raise PlanError(result["msg"])
        return dict(result["answer"])
