"""What the bake says of this image, in release.json."""

import json
from functools import cache

from .settings import CODE, Json

FILE = CODE / "release.json"


@cache
def load() -> Json:
    """`id` follows the bake's inputs other than the DAGs, and `version_named` says that they name Airflow's version.

    `extra_images` has each name's digest, and in an extra image only the names.
    """
    return dict(json.loads(FILE.read_bytes()))


def check_extra_image(name: object, digests: Json) -> None:
    if name not in (known := list(digests)):
        raise ValueError(f'There is no extra image "{name}". airflow_extra_images has: {", ".join(known) or "none"}.')


def extra_image(name: str, shared_image: str, digests: Json) -> str:
    """It is in the same repository."""
    check_extra_image(name, digests)
    return f"{shared_image.partition('@')[0]}@{digests[name]}"


def lacking(name: str, queue: str) -> str:
    """The rest of a sentence about a task. The plan says it too."""
    return (
        f'needs the extra image "{name}", and not every worker of the queue "{queue}" runs that. '
        f"Give them airflow_worker_image: {name}, or extraImage in the chart. For a pod, leave out the queue."
    )


def stale(digests: dict[str, str]) -> str:
    """Says so if these are not this image's own extra images, and so may hold other DAGs or another Airflow."""
    for name, digest in digests.items():
        if (own := load()["extra_images"].get(name)) != digest:
            return f"image.extras.{name} was not baked with image.digest, which has {own or 'no such image'}."
    return ""
