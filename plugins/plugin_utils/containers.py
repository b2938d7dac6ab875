"""What each container gets: an image, one settings.json and the secret files that it needs, and no others."""

import json
from dataclasses import dataclass
from typing import TypedDict

from .common import Json, fingerprint, settings
from .plan import Plan
from .record import Release, Worker

HELM_RELEASE = "airflow"
POD_RESOURCES = {"requests": {"cpu": "250m", "memory": "512Mi"}, "limits": {"memory": "2Gi"}}
CONTROL_SECRETS = ("database", "fernet", "jwt", "session")


class Container(TypedDict):
    image: str
    files: dict[str, str]


def gate_container(image: str, shared: Json) -> Container:
    """A worker's view of the DAGs, with every executor and nothing to connect to."""
    nowhere = {"url": "https://airflow.invalid", "control": "https://airflow.invalid"}
    content = {"executors": [settings.CELERY, settings.KUBERNETES], "config": shared["config"], "env": shared["env"]}
    return Container(image=image, files={"settings.json": _dump(nowhere | content)})


def _dump(content: Json) -> str:
    return json.dumps({"format": settings.FORMAT, **content}, indent=2, sort_keys=True) + "\n"


@dataclass(frozen=True)
class Containers:
    plan: Plan
    release: Release
    kept: Json

    def task(self) -> Container:
        return self._container({}, "log-writer")

    def task_secret(self) -> str:
        """Named by content, so a pod of the old scheduler keeps the old settings."""
        return f"{HELM_RELEASE}-settings-{fingerprint(self.task()['files'])}"

    def worker(self, name: str, worker: Worker, **more: object) -> tuple[str, Container]:
        """The generation, and its container."""

        def container(generation: str) -> Container:
            own = {
                "name": name,
                "generation": generation,
                "concurrency": worker["concurrency"],
                "queues": worker["queues"],
            }
            return self._container({"worker": own | more, "celery": self._celery()}, "log-writer", "broker", "results")

        generation = fingerprint(container(""))[:8]
        return generation, container(generation)

    def control(self) -> dict[str, Container]:
        """Each limit goes only to the component that applies it, so that scaling restarts no more than it must."""
        limits = self.plan["limits"]
        pool = {"database": {"sql_alchemy_pool_size": limits["sql_alchemy_pool_size"]}}
        per_dag = {"core": {"max_active_tasks_per_dag": limits["max_active_tasks_per_dag"]}}
        scheduler: Json = {"limits": {"core": {"parallelism": limits["parallelism"]}}}
        secrets = ["log-writer", "log-reader"]
        if settings.CELERY in self.plan["executors"]:
            scheduler["celery"] = self._celery()
            secrets += ["broker", "results"]
        if kubernetes := self.plan["kubernetes"]:
            scheduler["image"] = self.release["image"]
            scheduler["kubernetes"] = {
                "namespace": kubernetes["namespace"],
                "service_account": f"{HELM_RELEASE}-task",
                "secret": self.task_secret(),
                "memory_limit": POD_RESOURCES["limits"]["memory"],
            }
        return {
            "api-server": self._control({"limits": pool}, "log-reader"),
            "scheduler": self._control(scheduler, *secrets),
            "triggerer": self._control({}, "log-writer"),
            "dag-processor": self._control({"limits": per_dag}),
        }

    def migration(self) -> Container:
        # A migration holds a lock for its session, so it goes through PgBouncer's session pool.
        return self._control({"database": self._database("airflow_session", "airflow")}, "admin")

    def _database(self, name: str, user: str) -> Json:
        return {
            "host": self.plan["addresses"]["database"],
            "port": self.plan["ports"]["database"],
            "name": name,
            "user": user,
        }

    def _celery(self) -> Json:
        broker = {"host": self.plan["addresses"]["broker"], "port": self.plan["ports"]["broker"]}
        return {"broker": broker, "results": self._database("celery", "celery")}

    def _control(self, content: Json, *secrets: str) -> Container:
        shared = self.release["shared"]
        sections = shared["config"].keys() | shared["control_config"].keys()
        own = {
            "config": {
                name: shared["config"].get(name, {}) | shared["control_config"].get(name, {}) for name in sections
            },
            "env": shared["env"] | shared["control_env"],
            "database": self._database("airflow", "airflow"),
        }
        return self._container(own | content, *CONTROL_SECRETS, *secrets)

    def _container(self, content: Json, *secrets: str) -> Container:
        common = {
            "url": self.plan["url"],
            "control": f"https://{self.plan['addresses']['control']}:{self.plan['ports']['internal']}",
            "executors": self.plan["executors"],
            "config": self.release["shared"]["config"],
            "env": self.release["shared"]["env"],
        }
        available = self.kept["passwords"] | {"fernet": ",".join(self.kept["fernet_keys"])}
        files = {"settings.json": _dump(common | content), "ca.crt": self.kept["ca"]["certificate"]}
        return Container(image=self.release["image"], files=files | {name: available[name] for name in secrets})
