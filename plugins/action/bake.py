"""Bring the image for these inputs to a host's Docker. The files are sent only when it must be built."""

import tempfile
from pathlib import Path
from typing import Any

from ..plugin_utils import context
from ..plugin_utils.action import Action
from ..plugin_utils.common import Json, PlanError, refuse


class ActionModule(Action):
    _requires_connection = True

    def act(self, **arguments: Any) -> Json:
        self._cluster, self._logins = arguments["cluster"], arguments["logins"]
        self._repository = arguments["repository"]
        if arguments.get("image"):
            return self._module("bake", image=arguments["image"])
        if not self._repository:
            refuse(["Set airflow_image_repository to where the image goes, such as registry.example.com/team/airflow."])
        services = arguments.get("services")
        files, extras = (context.services(arguments["refresh"]), {}) if services else context.gather(self._cluster)
        result = self._find(files)
        if not result["image"]:
            if not services:
                self.say("Baking the image. A first bake takes a few minutes, and a change of DAGs a few seconds.")
            result = self._build(files.naming(self._digests(extras)) if extras else files)
        # So that they are kept as long as this image is.
        architecture = result["tags"][-1].rpartition("-")[2]
        more = {tag.replace("ARCHITECTURE", architecture) for it in extras.values() for tag in it.tags.values()}
        more = {f"{self._repository}:{tag}" for tag in more} - set(result["tags"])
        return result | {"tags": [*sorted(more), *result["tags"]]}

    def _digests(self, extras: dict[str, context.Context]) -> dict[str, str]:
        """The shared image names the extra ones by digest, so they are pushed first."""
        digests = {}
        for name, files in extras.items():
            try:
                image = self._find(files)["image"] or self._module("push", tags=self._build(files)["tags"])["image"]
            except PlanError as error:
                raise PlanError(f"For the extra image {name}: {error}") from None
            digests[name] = image.partition("@")[2]
        return digests

    def _find(self, files: context.Context, **more: object) -> Json:
        return self._module("bake", repository=self._repository, tags=list(files.tags.values()), **more)

    def _build(self, files: context.Context) -> Json:
        cluster = self._cluster
        remote = self._connection._shell.join_path(self._make_tmp_path(), "context.tar.gz")
        with tempfile.TemporaryDirectory() as folder:
            files.write(archive := Path(folder, "context.tar.gz"))
            self._transfer_file(str(archive), remote)
        try:
            return self._find(
                files,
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

    def _module(self, name: str, **arguments: object) -> Json:
        if (result := self.module(name, logins=self._logins, **arguments)).get("failed"):
            raise PlanError(result["msg"])
        return result
