"""What each container gets: an image, one settings.json and the secret files that it needs, and no others."""

import json
from dataclasses import dataclass
from typing import TypedDict

from ..contract import Json, settings
from ..fingerprint import fingerprint
from ..inventory import task_pods
from ..inventory.asked import merged, with_options
from ..inventory.task_pods import HELM_RELEASE
from ..release.record import PodSide, Worker
from . import brokers, credentials
from .topology import Plan, addresses_of, gateway_urls, has_api_servers, queues

CONTROL_SECRETS = ("database", "fernet", "jwt", "session")


class Container(TypedDict):
    image: str
    files: dict[str, str]


def gate_container(image: str, shared: Json, plan: Plan | None, kept: Json | None, level: str) -> Container:
    """A worker's environment, and a deployed cluster's Variables and Connections. The plan judges pod tasks itself."""
    executors = plan["executors"][:1] if plan else [settings.CELERY, settings.LOCAL]
    content = {
        "executors": [*executors, settings.KUBERNETES],
        "env": shared["env"],
        "options": merged(shared["config"], shared["control_config"]),
        **_for_the_gate(image, shared, level),
    }
    if plan and kept:
        return Containers(plan, image, shared, kept).with_database(content)
    nowhere = {"url": "https://airflow.invalid", "control": "https://airflow.invalid", "config": shared["config"]}
    return Container(image=image, files={"settings.json": _dump(nowhere | content)})


def _for_the_gate(image: str, shared: Json, level: str) -> Json:
    return {"image": image, "kubernetes": task_pods.in_settings(shared, "gate", "gate") | {"security": level}}


def _dump(content: Json) -> str:
    return json.dumps({"format": settings.FORMAT, **content}, indent=2, sort_keys=True) + "\n"


@dataclass(frozen=True)
class Containers:
    plan: Plan
    image: str
    shared: Json
    kept: Json
    has_dag_versions: bool = False
    needs_results: bool = False

    def task(self) -> Container:
        return self._container({}, "log-writer")

    def pod_side(self, report: Json) -> PodSide:
        """The Secret is named by its content, so a pod of the old scheduler keeps the old settings."""
        files = self.task()["files"]
        namespace, secret = (
            (self.plan["kubernetes"] or {})["namespace"],
            f"{HELM_RELEASE}-settings-{fingerprint(files)}",
        )
        kubernetes = task_pods.in_settings(self.shared, namespace, secret)
        return PodSide(
            image=self.image, extra_images=report.get("extra_images", {}), kubernetes=kubernetes, files=files
        )

    def worker(self, name: str, worker: Worker, **more: object) -> tuple[str, Container]:
        """The generation, and its container."""

        env, config = with_options(worker.get("env", {}), {})
        theirs = {"env": self.shared["env"] | env, "config": merged(self.shared["config"], config)}

        def container(generation: str) -> Container:
            own = {
                "name": name,
                "generation": generation,
                "concurrency": worker["concurrency"],
                "queues": worker["queues"],
                **{name: value for name, value in worker.items() if name in {"mounts", "devices", "docker"}},
            }
            secrets = "log-writer", *self._celery(), *self._reporter()
            return self._container(
                {"worker": own | more, "celery": self._celery(), **theirs, **self._keeper()}, *secrets
            )

        generation = fingerprint(container(""))[:8]
        return generation, container(generation)

    def control(self, pod_sides: list[PodSide]) -> dict[str, Container]:
        """Each limit goes only to the component that applies it, so that scaling restarts no more than it must."""
        limits = self.plan["limits"]
        pool = {"database": {"sql_alchemy_pool_size": limits["sql_alchemy_pool_size"]}}
        per_dag = {"core": {"max_active_tasks_per_dag": limits["max_active_tasks_per_dag"]}}
        scheduler: Json = {"limits": {"core": {"parallelism": limits["parallelism"]}}}
        # It listens for tasks that end, which takes a session of its own.
        if "database" not in self.plan["external"]:
            scheduler["database"] = self._database("airflow") | {"session_name": "airflow_session"}
        secrets = ["log-writer", "log-reader", *self._reporter()]
        if settings.CELERY in self.plan["executors"]:
            scheduler["celery"] = self._celery()
            secrets += scheduler["celery"]
        for side in pod_sides[:1]:
            scheduler |= {"image": side["image"], "kubernetes": side["kubernetes"], "most_pods": limits["pods"]}
            scheduler["warm_pods"] = self.plan["warm_pods"]
        for side in pod_sides[1:]:
            scheduler["earlier"] = {name: value for name, value in side.items() if name != "files"}
        folders = self.shared["control_config"].get("hybrid", {}).get("control_mounts")
        mounts = {"mounts": folders} if folders else {}
        if settings.LOCAL in self.plan["executors"]:
            scheduler |= mounts | self._keeper()
        processor = {"limits": per_dag, "queues": queues(self.plan), "task_env": self.shared["env"]}
        if kubernetes := self.plan["kubernetes"]:
            level = task_pods.level(self.shared, lent=kubernetes.get("existing", False))
            processor["pod_side"] = _for_the_gate(self.image, self.shared, level)
        # Its retention tells the log store which logs are still needed.
        lists_logs = self.shared["config"].get("hybrid", {}).get("retention_days")
        fence = {"release": mark} if (mark := self.mark()) else {}
        processor |= fence | ({"standby": True} if fence else {})
        return {
            "api-server": self._api_server({"limits": pool} | fence),
            "scheduler": self.with_database(scheduler | fence, *secrets),
            "triggerer": self.with_database(mounts | fence, "log-writer", *self._reporter()),
            "dag-processor": self.with_database(
                processor, *["log-writer"] * bool(lists_logs or fence), *self._reporter()
            ),
        }

    def mark(self) -> str | None:
        """What the roster calls this release of the control components, where a host can miss one."""
        if "control" not in self.plan["several"]:
            return None
        return fingerprint(self.with_database({"celery": self._celery()}, "broker"), self.plan["kubernetes"])

    def _api_server(self, content: Json) -> Container:
        # The logins with which workers and pods fetch DAG files.
        files = {
            "log-writer": self.kept["passwords"]["log-writer"],
            "retired-logins": "\n".join(credentials.retired_logins(self.kept)),
        }
        # Several of them are behind other hosts' nginx too, and so speak TLS themselves.
        if has_api_servers(self.plan):
            gateway = {"FORWARDED_ALLOW_IPS": ",".join(["127.0.0.1", *addresses_of(self.plan, "control")])}
            content = content | {"env": gateway | self.shared["env"] | self.shared["control_env"]}
            pair = self.kept["certificates"]["api"]
            files["server.pem"] = pair["key"] + pair["certificate"]
        if self._reporter():
            files["people.crt"] = self.plan["certificate"] or self.kept["certificates"]["control"]["certificate"]
        container = self.with_database(content, "log-reader", *self._reporter())
        container["files"] |= files
        return container

    def _keeper(self) -> Json:
        """Where tasks run side by side, a second container keeps their DAG files."""
        return {"dag_keeper": True} if self.has_dag_versions else {}

    def _reporter(self) -> list[str]:
        """The login for reports, where there are metrics."""
        return ["reporter"] if self.shared["config"].get("hybrid", {}).get("metrics") else []

    def migration(self) -> Container:
        # A migration holds a lock for its session, so it goes through PgBouncer's session pool.
        return self.with_database({"database": self._database("airflow_session")}, "admin")

    def _database(self, name: str) -> Json:
        user, service = ("celery", "results") if name == "celery" else ("airflow", "database")
        return self.plan["external"].get(service) or {
            **self._place("database"),
            "name": name,
            "user": user,
        }

    def _place(self, group: str) -> Json:
        first, *others = addresses_of(self.plan, group)
        return {"host": first, "port": self.plan["ports"][group]} | ({"hosts": [first, *others]} if others else {})

    def _celery(self) -> Json:
        """Each service's password has its name."""
        broker = self.plan["external"].get("broker") or {
            **self._place("broker"),
            **brokers.ENGINES[self.plan["broker_engine"]].login,
        }
        return {"broker": broker} | ({"results": self._database("celery")} if self.needs_results else {})

    def with_database(self, content: Json, *secrets: str) -> Container:
        shared = self.shared
        own = {
            "config": merged(shared["config"], shared["control_config"]),
            "env": shared["env"] | shared["control_env"],
            "database": self._database("airflow"),
        }
        return self._container(own | content, *CONTROL_SECRETS, *secrets)

    def _container(self, content: Json, *secrets: str) -> Container:
        first, *others = gateway_urls(self.plan).values()
        common: Json = {
            "url": self.plan["url"],
            "control": first,
            **({"gateways": [first, *others]} if others else {}),
            "executors": self.plan["executors"],
            "config": self.shared["config"],
            "env": self.shared["env"],
        }
        available = self.kept["passwords"] | {"fernet": ",".join(self.kept["fernet_keys"])}
        if bucket := self.plan["external"].get("logs"):
            common["logs"] = {"bucket": bucket, "earlier_on_control": True}
            secrets += tuple(bucket["secrets"][login] for login in secrets if bucket["key_ids"].get(login))
        files = {"settings.json": _dump(common | content), "ca.crt": self.kept["ca"]["certificate"]}
        if ca := self.plan["services_ca"]:
            files[settings.SERVICES_CA.name] = ca
        if ca := self.plan["task_ca"]:
            files[settings.TASK_CA.name] = ca
        return Container(image=self.image, files=files | {name: available[name] for name in secrets})
