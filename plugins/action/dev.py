"""Start or stop the local Airflow, and say how to reach it."""

import os
from pathlib import Path
from typing import Any

from ..plugin_utils.contract import Json, settings
from ..plugin_utils.io import context
from ..plugin_utils.io.action import Action
from ..plugin_utils.plan import dev
from ..plugin_utils.refusal import refuse


class ActionModule(Action):
    _requires_connection = True

    def act(self, **arguments: Any) -> Json:
        cluster = arguments["cluster"]
        name, state = f"airflow-dev-{cluster['cluster_name']}", cluster["dev_state"]
        if state != "started":
            return self._run(name=name, state=state)
        refuse([] if cluster["dags_dir"] else ["Set airflow_dags_dir to the folder that you want to work on."])
        content, withheld = dev.settings_and_withheld(cluster, arguments["unplain"])
        ca = cluster["task_ca_file"] and Path(self._loader.get_real_file(cluster["task_ca_file"])).read_text(
            "utf-8-sig"
        )
        result = self._run(
            name=name,
            state=state,
            images=arguments["images"],
            port=cluster["dev_port"],
            settings=content,
            files={settings.TASK_CA.name: ca} if ca else {},
            objects=dev.wanted_objects(cluster),
            mounts=_mounts(cluster),
        )
        if withheld:
            self.say(f"Withheld, since they may be production's secrets: {', '.join(withheld)}.")
            self.say("Give stand-ins in airflow_dev_env, airflow_dev_connections and airflow_dev_variables.")
        self.say(f"Airflow is at {content['url']}\nLog in as admin with the password {result['password']}")
        self.say("To stop it, run this again with -e airflow_dev_state=stopped")
        return {"changed": result["changed"]}

    def _run(self, **arguments: object) -> Json:
        refuse([result["msg"]] if (result := self.module("dev", **arguments)).get("failed") else [])
        return result


def _mounts(cluster: Json) -> dict[str, str]:
    """By its place in the container: the DAG folder, and whatever a link in it leads to outside."""
    folder = Path(cluster["dags_dir"])
    mounts = {str(settings.BAKED_DAGS): str(folder.resolve())}
    paths = {path for name in context.dag_files(cluster) for path in (Path(name), *Path(name).parents[:-1])}
    for link in (path for path in paths if (folder / path).is_symlink()):
        place = Path(os.path.normpath(settings.BAKED_DAGS / link.parent / (folder / link).readlink()))
        if not place.is_relative_to(settings.BAKED_DAGS):
            mounts[str(place)] = str((folder / link).resolve())
    return mounts
