"""A gateway's image registry."""

import json
from dataclasses import dataclass
from http.client import HTTPResponse
from urllib.error import HTTPError

from ansible.module_utils.urls import open_url

from .docker import basic
from .host import Json

MANIFESTS = (
    "application/vnd.docker.distribution.manifest.v2+json, application/vnd.oci.image.manifest.v1+json, "
    "application/vnd.oci.image.index.v1+json"
)


@dataclass
class Registry:
    login: Json

    def ask(self, method: str, path: str) -> HTTPResponse:
        response: HTTPResponse = open_url(
            f"https://{self.login['registry']}/v2/airflow/{path}",
            method=method,
            headers={"Authorization": f"Basic {basic(self.login)}", "Accept": MANIFESTS},
            ca_path=f"/etc/docker/certs.d/{self.login['registry']}/ca.crt",
            use_proxy=False,
        )
        return response

    def digests(self) -> dict[str, str]:
        """By tag."""
        try:
            tags = json.load(self.ask("GET", "tags/list"))["tags"] or []
        except HTTPError as error:
            if error.code != 404:
                raise
            return {}
        return {tag: self.ask("HEAD", f"manifests/{tag}").headers["Docker-Content-Digest"] for tag in tags}
