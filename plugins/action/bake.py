"""Bring the image for these inputs to a host's Docker. The files are sent only when it must be built."""

import base64
import json
import tempfile
from pathlib import Path
from typing import Any

from ...images.packages.resolve import MOVED, WARNING
from ..plugin_utils.contract import Json
from ..plugin_utils.io import context, requirements_lock
from ..plugin_utils.io.action import Action
from ..plugin_utils.refusal import PlanError, refuse
from ..plugin_utils.release import record

LOCAL_REPOSITORY = "airflow-hybrid-local"


class ActionModule(Action):
    _requires_connection = True

    def act(self, **arguments: Any) -> Json:
        self._cluster, self._folder = arguments["cluster"], arguments.get("folder", ".")
        # Without logins, Docker's own apply.
        self._local, self._logins = arguments.get("local", False), arguments.get("logins", [])
        self._repository = LOCAL_REPOSITORY if self._local else arguments["repository"]
        self._has_dags = arguments.get("dags", True)
        if arguments.get("tests_for"):
            files = context.team_tests(self._cluster["tests_dir"])
            self._cluster |= {"base_image": arguments["tests_for"]}
            return self._build(files)
        self._current: Any = (arguments.get("record") or {}).get("current")
        if arguments.get("image"):
            return self._beside_the_running(self._module("bake", image=arguments["image"]))
        if not self._repository:
            refuse(["Set airflow_image_repository to where the image goes, such as registry.example.com/team/airflow."])
        services = arguments.get("services")
        wrote = not services and self._keep()
        files, extras = (context.services(arguments["refresh"]), {}) if services else self._gather()
        if arguments.get("as_judged") and (running := self._running(files)):
            return running | {"is_running": True, "changed": wrote}
        result = self._find(files)
        if not result["image"] and self._task.check_mode:
            # So that the gate has something to judge. Nothing is pushed.
            unbuilt = {"image": f"{self._repository}@sha256:to-be-built", "changed": True}
            result = self._build(files) if self._current else result | unbuilt
        elif not result["image"]:
            if not services:
                self.say("Baking the image. A first bake takes a few minutes, and a change of DAGs a few seconds.")
            result = self._build(files.naming(*self._extras(extras)) if extras else files)
        # So that they are kept as long as this image is.
        architecture = result["tags"][-1].rpartition("-")[2]
        more = {tag.replace("ARCHITECTURE", architecture) for it in extras.values() for tag in it.tags.values()}
        more = {f"{self._repository}:{tag}" for tag in more} - set(result["tags"])
        result |= {"tags": [*sorted(more), *result["tags"]], "changed": result["changed"] or wrote}
        return self._beside_the_running(result)

    def _running(self, files: context.Context) -> Json | None:
        """After dags.yml, no image has the live DAGs, and none is needed."""
        current = self._current
        is_same = current["report"].get("runtime") == files.runtime and record.dags_id(current) == files.dags
        if is_same and (tag := "".join(current["tags"][-1:])).startswith(f"{self._repository}:"):
            found = self._module("bake", repository=self._repository, tags=[tag.rpartition(":")[2]])
            return found if found["image"] == current["image"] else None
        return None

    def _beside_the_running(self, result: Json) -> Json:
        """`same_base` says that only the last layer differs from that of the image which runs."""
        images = [result["image"], self._current and self._current["image"]]
        is_same = images[1] and (images[0] == images[1] or self._module("same_base", images=images)["same"])
        return result | {"same_base": bool(is_same)}

    def _gather(self) -> tuple[context.Context, dict[str, context.Context]]:
        return context.gather(self._cluster | ({} if self._has_dags else {"dags_dir": None}), self._folder)

    def _keep(self) -> bool:
        """Bring the team's lock up to date, and return whether it was not. The tags follow from it."""
        if not self._cluster["requirements_lock"] or self._task.check_mode:
            return False
        file, wrote = Path(self._cluster["requirements_lock"]), False
        while True:
            shared, extras = self._gather()
            images = {it.wishes[-1].title: it for it in (shared, *extras.values())}
            before = requirements_lock.read(file)
            parts = {title: before[title] for title in images if title in before}
            if stale := next((it for it in images.values() if it.wishes[-1].stale), None):
                wish = stale.wishes[-1]
                self.say(f"Resolving the packages of {wish.title}, for {file}.")
                result = self._build(stale, resolve=["/user", "/extra"][: len(stale.wishes)])
                lock = base64.b64decode(result["lock"]).decode()
                parts[wish.title] = requirements_lock.Part.sealed(lock, wish.inputs)
                self._tell(wish.title, lock)
            elif parts == before:
                return wrote
            requirements_lock.write(file, {title: parts[title] for title in images if title in parts})
            wrote = True

    def _tell(self, title: str, lock: str) -> None:
        lines = lock.splitlines()
        if moved := [f"  {line.removeprefix(MOVED)}" for line in lines if line.startswith(MOVED)]:
            self.say("\n".join([f"Locked packages that moved in {title}:", *moved]))
        for warning in (line.removeprefix(WARNING) for line in lines if line.startswith(WARNING)):
            self._display.warning(f"In {title}: {warning}")

    def _extras(self, extras: dict[str, context.Context]) -> tuple[dict[str, str], list[str]]:
        """The shared image names the extra ones by digest, so they are pushed first. Its gate tells their faults."""
        digests, findings = {}, []
        for name, files in extras.items():
            if not (result := self._find(files, findings=True))["image"]:
                result = self._build(files, findings=True)
                result |= {} if self._local else self._module("push", tags=result["tags"])
            digests[name] = result["image"].rpartition("@")[2]
            findings += [f"In the extra image {name}: {finding}" for finding in result["findings"]]
        return digests, findings

    def _find(self, files: context.Context, **more: object) -> Json:
        return self._module(
            "bake", repository=self._repository, tags=list(files.tags.values()), local=self._local, **more
        )

    def _build(self, files: context.Context, **more: object) -> Json:
        cluster = self._cluster
        logins = {bare: full for wish in files.wishes for bare, full in wish.logins.items()}
        remote = self._connection._shell.join_path(self._make_tmp_path(), "context.tar.gz")
        with tempfile.TemporaryDirectory() as folder:
            files.write(archive := Path(folder, "context.tar.gz"))
            self._transfer_file(str(archive), remote)
        try:
            result = self._find(
                files,
                context=remote,
                base=cluster["base_image"],
                refresh=cluster["image_refresh"],
                proxy=cluster["package_proxy"],
                no_proxy=cluster["package_no_proxy"],
                index=cluster["package_index"],
                ca=cluster["package_ca"],
                addresses=json.dumps(logins) if logins else None,
                **more,
            )
        except PlanError as error:
            raise PlanError(f"For {files.wishes[1].title}: {error}" if files.wishes[1:] else str(error)) from None
        finally:
            self._remove_tmp_path(self._connection._shell.tmpdir)
        locks = result.pop("locks", {})
        for stage, wish in zip(("packages", "extra"), files.wishes, strict=False):
            if stage in locks and not cluster["requirements_lock"]:
                self._tell(wish.title, locks[stage])
        return result

    def _module(self, name: str, **arguments: object) -> Json:
        if (result := self.module(name, logins=self._logins, **arguments)).get("failed"):
            raise PlanError(result["msg"])
        return result
