"""Bring the image for these inputs to a host's Docker. The files are sent only when it must be built."""

import tempfile
from pathlib import Path
from typing import Any

from ..plugin_utils import context
from ..plugin_utils.action import Action
from ..plugin_utils.common import Json, refuse


class ActionModule(Action):
    _requires_connection = True

    def act(self, **arguments: Any) -> Json:
        cluster = arguments["cluster"]
        logins = arguments["logins"]
        if arguments.get("image"):
            return self._module(image=arguments["image"], logins=logins)
        if not arguments["repository"]:
            refuse(["Set airflow_image_repository to where the image goes, such as registry.example.com/team/airflow."])
        files = context.services(arguments["refresh"]) if arguments.get("services") else context.gather(cluster)
        wanted = {"repository": arguments["repository"], "tags": list(files.tags.values()), "logins": logins}
        result = self._module(**wanted)
        if result.get("failed") or result["image"] or self._task.check_mode:
            return result

        if not arguments.get("services"):
            self.say("Baking the image. A first bake takes a few minutes, and a change of DAGs a few seconds.")
        remote = self._connection._shell.join_path(self._make_tmp_path(), "context.tar.gz")
        with tempfile.TemporaryDirectory() as folder:
            files.write(archive := Path(folder, "context.tar.gz"))
            self._transfer_file(str(archive), remote)
        try:
            return self._module(
                **wanted,
                context=remote,
                base=cluster["base_image"],
                refresh=cluster["image_refresh"],
                proxy=cluster["package_proxy"],
                no_proxy=cluster["package_no_proxy"],
                index=cluster["package_index"],
                ca=Path(cluster["package_ca_file"]).read_text() if cluster["package_ca_file"] else None,
            )
        finally:
            self._remove_tmp_path(self._connection._shell.tmpdir)

    def _module(self, **arguments: object) -> Json:
        result: Json = self._execute_module("airflow_hybrid.cluster.bake", arguments, task_vars=self.variables)
        return result
