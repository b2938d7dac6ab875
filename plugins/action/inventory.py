"""Read and validate the inventory. No host is contacted."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ansible.errors import AnsibleError

from ..plugin_utils.contract import Json
from ..plugin_utils.inventory import asked, options, oversights, own_certificate
from ..plugin_utils.inventory.variables import GROUPS, VARIABLES
from ..plugin_utils.io.action import Action, plain
from ..plugin_utils.io.sources import Sources
from ..plugin_utils.io.variable_reader import Reader, unplain_keys
from ..plugin_utils.plan import credentials, topology
from ..plugin_utils.refusal import PlanError, refuse
from ..plugin_utils.release import kept


class ActionModule(Action):
    def act(self, *, needs_hosts: bool = True, needs_files: bool = True, **_: Any) -> Json:
        groups = plain(self.variables["groups"])
        hosts = list(dict.fromkeys(host for group in GROUPS for host in groups.get(group, [])))
        if not hosts and not needs_hosts:
            hosts = ["localhost"]
        hostvars = self.variables["hostvars"]
        folder = (hosts and hostvars[hosts[0]].get("inventory_dir")) or self._first_source()
        self._sources = Sources(self._loader)
        given = {host: self._read(host, {*VARIABLES, "ansible_host", "ansible_connection"}) for host in hosts}
        parsed = asked.parse(groups, given, plain(folder), needs_hosts=needs_hosts)
        overlooked = oversights.problems(parsed, groups, given, self._read) if needs_hosts else ()
        refuse([*options.problems(parsed["cluster"]), *overlooked])
        if needs_files:
            refuse(_missing(parsed["cluster"], needs_cluster=needs_hosts))
        cluster = parsed["cluster"]
        for name, variable in VARIABLES.items():
            if needs_hosts and variable.path == "pem" and (path := cluster[short := name.removeprefix("airflow_")]):
                cluster[short.removesuffix("_file")] = self._pem(name, path)
        if (
            not cluster["tests_dir"]
            and cluster["dags_dir"]
            and (beside := Path(cluster["dags_dir"]).parent / "tests").is_dir()
        ):
            cluster["tests_dir"] = str(beside)
        bakes = needs_files and not (cluster["image"] and needs_hosts)
        ca = cluster["package_ca_file"] if bakes else None
        # Python's ssl takes only ASCII, and a bundle's comments have names in any script.
        cluster["package_ca"] = ca and self._pem("airflow_package_ca_file", ca).encode("ascii", "ignore").decode()
        if (offline := topology.offline(parsed)) and needs_hosts:
            refuse(own_certificate.problems(cluster, offline["url"]))
        image = {"repository": cluster["image_repository"], "logins": credentials.own_logins(cluster), "plan": offline}
        raw = hostvars.raw_get(hosts[0]) if hosts else {}
        unplain = {name: unplain_keys(raw.get(f"airflow_{name}") or {}) for name in ("env", "config")}
        unknown = dict.fromkeys(("ready", "record", "secrets", "source"))
        return {
            "inventory": parsed,
            "offline_plan": offline,
            "keepers": kept.asked(parsed),
            "unplain": unplain,
            "offline_image": image | unknown | {"as_judged": False},
        }

    def _pem(self, name: str, path: str) -> str:
        try:
            content = Path(self._loader.get_real_file(path)).read_text(encoding="utf-8-sig", errors="replace")
        except AnsibleError as error:
            raise PlanError(f"{name}: {path} cannot be read: {error.message}") from None
        return content

    def _first_source(self) -> Path:
        source = Path(next(iter(self.variables["ansible_inventory_sources"]), "."))
        return (source if source.is_dir() else source.parent if source.exists() else Path()).absolute()

    def _read(self, host: str, names: set[str]) -> Json:
        """Only these variables are rendered: another may need facts that nobody has gathered."""
        # Not through hostvars[host], where a template cannot itself use hostvars.
        hostvars = self.variables["hostvars"]
        variables = hostvars.raw_get(host) | {"hostvars": hostvars}
        reader = Reader(self._templar, variables, self._sources)
        values: Json = dict.fromkeys(map(plain, variables))
        problems = []
        for name in sorted(values.keys() & names):
            try:
                values[name] = reader.read(name)
            except AnsibleError as error:
                problems.append(f"{host}: {name} cannot be read: {error.message}")
            except ValueError as error:
                problems.append(f"{host}: {name} {error}")
        refuse(problems)
        return values


def _missing(cluster: Json, *, needs_cluster: bool) -> Iterator[str]:
    for name, variable in VARIABLES.items():
        path = cluster.get(name.removeprefix("airflow_"))
        needed = needs_cluster if name == "airflow_kubeconfig" else not (cluster["image"] and needs_cluster)
        exists = Path.is_dir if variable.path == "folder" else Path.is_file
        if variable.path in {"file", "folder"} and path and needed and not exists(Path(path)):
            yield f"{name}: there is no {variable.path} {path}. A relative path starts at the inventory's folder."
