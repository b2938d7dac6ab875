"""What the bake says of this image, in release.json."""

import json
from functools import cache
from pathlib import Path

from .settings import Json

FILE = Path("/opt/airflow/release.json")


@cache
def load() -> Json:
    """`id` follows the bake's inputs. `extra_images` has each name's digest, and in an extra image only the names."""
    return dict(json.loads(FILE.read_bytes()))


def check_extra_image(name: object) -> None:
    if name not in (known := list(load()["extra_images"])):
        raise ValueError(f'There is no extra image "{name}". airflow_extra_images has: {", ".join(known) or "none"}.')


def extra_image(name: str, shared_image: str) -> str:
    """It is in the same repository."""
    check_extra_image(name)
    return f"{shared_image.partition('@')[0]}@{load()['extra_images'][name]}"
