"""What the plan must know of an image, even of one whose gate has crashed."""

from ..contract import dag_versions, release, settings
from ..contract.settings import Json
from ..dags.versions import copies
from ..dags.versions.store import scan
from ..db import database


def run() -> Json:
    return {
        "schema": database.schema(),
        "runtime": release.load()["id"],
        "fails_over": True,
        "baked": {"id": dag_versions.identify(scan(settings.BAKED_DAGS)), "commit": copies.baked()["commit"]},
        "version_named": release.load()["version_named"],
        "extra_images": release.load()["extra_images"],
    }
