"""The record that the control host keeps of what is deployed. docs/architecture.md describes the file."""

from typing import NotRequired, TypedDict, cast

from ..contract import Json, dag_versions
from ..fingerprint import fingerprint
from ..refusal import refuse

FORMAT = 1
SHARED = ("config", "env", "control_config", "control_env")


class Worker(TypedDict):
    state: str
    concurrency: int
    queues: list[str]
    memory: int
    replicas: int
    mounts: NotRequired[list[str]]
    devices: NotRequired[list[str]]
    docker: NotRequired[bool]
    image: NotRequired[str]
    """The name of an extra image."""
    env: NotRequired[dict[str, str]]
    resources: NotRequired[Json]
    pod: NotRequired[Json]


class Release(TypedDict):
    id: str
    image: str
    tags: list[str]
    """The registry tags of the image and of the images that it was built on."""
    shared: Json
    report: Json
    """What the gate found."""
    deployed: Json
    dags: NotRequired[str]
    """The name of the DAG folder's version. Without it, the DAGs are the image's own."""
    source: NotRequired[str | None]
    """The image that the DAGs came in, if they came in one."""


class PodSide(TypedDict):
    """What the task pods of a release are made from."""

    image: str
    extra_images: dict[str, str]
    kubernetes: Json
    files: dict[str, str]
    """Those of the Secret that `kubernetes` names."""


class Record(TypedDict):
    format: int
    name: str | None
    url: str | None
    database: str | None
    """Where the data is: a host of the inventory, or HOST/DATABASE."""
    wiring: str | None
    reached_by: Json | None
    """The parts of the plan, and the keys, that say where the API and the logs are and whom tasks trust."""
    broker_engine: str
    peers: list[str]
    """The further control hosts that may run components."""
    gateways: dict[str, str]
    """Where there are several: the hosts, with their registries. Most of them must have this record."""
    database_hosts: list[str]
    """Where there are several."""
    current: Release | None
    previous: Release | None
    pod_sides: list[PodSide]
    """That of the scheduler which serves, then the one before it."""
    history: list[Json]
    """The image and tags of recent releases, and of older ones that still run."""
    rolled_back: list[str]
    commits: dict[str, list[str]]
    """For the DAGs and the inventory: the deployed commit, then its ancestors."""
    prepared: Json
    encrypted_with: str | None
    """A fingerprint of the Fernet key that all stored secrets use."""
    proved: str | None
    executors: list[str]
    scheduler: str | None
    workers: dict[str, Worker]
    hostnames: dict[str, str]
    """What each worker's tasks give as their host."""
    sets: dict[str, Worker]
    local_slots: int
    objects: bool
    """The database may hold objects that a sync made."""
    restoring: bool
    """A restore has begun, and the database may not be the backup's yet."""


def load(stored: Json | None) -> Record:
    check_format("record.json", stored, FORMAT)
    empty = Record(
        format=FORMAT, name=None, url=None, database=None, wiring=None, current=None, previous=None, history=[],
        rolled_back=[], commits={}, prepared={}, proved=None, executors=[], scheduler=None, workers={}, sets={},
        local_slots=0, restoring=False, encrypted_with=None, broker_engine="redis", peers=[], objects=False,
        pod_sides=[], reached_by=None, hostnames={}, gateways={}, database_hosts=[],
    )  # fmt: skip
    return cast("Record", {**empty, **(stored or {})})


def is_recent(release: Release) -> bool:
    """Whether its image has DAG versions and workers that report. One from before needs Celery's result database."""
    return "runtime" in release["report"]


def needs_results(record: Record) -> bool:
    """For as long as an undo or a rollback can lead to such an image."""
    return any(not is_recent(release) for release in (record["current"], record["previous"]) if release)


def check_format(name: str, stored: Json | None, known: int) -> None:
    if stored and stored.get("format") != known:
        refuse([f"The control host's {name} has format {stored.get('format')}. Use a newer airflow-hybrid."])


def shared_settings(cluster: Json) -> Json:
    return {name: cluster[name] for name in SHARED}


def release_id(image: str, shared: Json, dags: str | None = None) -> str:
    return fingerprint(image.partition("@")[2], shared, *filter(None, [dag_versions.id_in(dags)]))


def dags_id(release: Release | None) -> str | None:
    return dag_versions.id_in(release.get("dags")) if release else None


def image_of(worker: Worker, release: Release) -> str:
    """A run in check mode has not baked, and so knows no extra image."""
    digest = release["report"].get("extra_images", {}).get(worker.get("image"))
    return f"{release['image'].partition('@')[0]}@{digest}" if digest else release["image"]
