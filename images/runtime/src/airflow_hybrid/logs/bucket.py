"""An S3-compatible bucket as the log store."""

import io
from collections.abc import Iterator
from contextlib import contextmanager

import urllib3
from minio import Minio, credentials
from minio.error import MinioException

from ..contract import settings
from ..contract.settings import Json


@contextmanager
def _as_unavailable() -> Iterator[None]:
    try:
        yield
    # A cloud identity that cannot be had raises ValueError.
    except (MinioException, urllib3.exceptions.HTTPError, ValueError) as error:
        raise OSError(str(error)) from error


class Bucket:
    def __init__(self, bucket: Json, login: str) -> None:
        """A login with no key id uses the cloud identity of the pod or host."""
        self._name, self._prefix = bucket["name"], f"{bucket['prefix'].strip('/')}/".lstrip("/")
        key_id, ca = bucket["key_ids"][login], settings.trust(bucket)
        secret = bucket.get("secrets", {}).get(login, login)
        self._client = Minio(
            bucket["endpoint"] or "s3.amazonaws.com",
            secure=bool(ca),
            region=bucket["region"],
            credentials=credentials.StaticProvider(key_id, settings.read_secret(secret))
            if key_id
            else credentials.IamAwsProvider(),
            http_client=urllib3.PoolManager(ca_certs=ca, timeout=10, retries=1),
        )

    def put(self, path: str, data: bytes) -> None:
        with _as_unavailable():
            self._client.put_object(self._name, self._prefix + path, io.BytesIO(data), len(data))

    def get(self, path: str) -> bytes:
        with _as_unavailable():
            return bytes(self._client.get_object(self._name, self._prefix + path).read())

    def names(self, folder: str) -> list[str]:
        with _as_unavailable():
            found = self._client.list_objects(self._name, self._prefix + folder)
            return [entry.object_name.rpartition("/")[2] for entry in found]
