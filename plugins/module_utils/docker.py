"""A host's Docker. A registry login lasts for one command and is never kept on the host."""

import base64
import json
import re
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from .host import Host, Json, tail

LOGINS = {
    "type": "list",
    "elements": "dict",
    "default": [],
    "options": {"registry": {}, "username": {}, "password": {"no_log": True}, "helper": {}},
}
# Marks the images that this collection made, so that pruning touches no other.
LABEL = "airflow-hybrid"
NOT_FOUND = re.compile(r"manifest unknown|not found|name unknown|repository does not exist", re.IGNORECASE)
# The name under which the docker command looks for a login at Docker Hub.
LOGIN_NAMES = dict.fromkeys(("docker.io", "index.docker.io"), "https://index.docker.io/v1/")
BUILT_IN_LOGINS = {"registry-pull", "registry-push"}
# With several gateways, each has the images, and a name with this ending stands for any of them.
ANY_GATEWAY = ".airflow-hybrid.invalid"


def is_on_any_gateway(image: str) -> bool:
    return image.partition("/")[0].endswith(ANY_GATEWAY)


def local(image: str) -> str:
    """Docker can give no other name to a digest, so it has such an image under a tag that spells the digest."""
    return image.replace("@sha256:", ":sha256-") if is_on_any_gateway(image) else image


def planned(image: str) -> str:
    return image.replace(":sha256-", "@sha256:") if is_on_any_gateway(image) else image


def familiar(repository: str) -> str:
    """As Docker lists it, which leaves out what is the default on Docker Hub."""
    return re.sub(r"^((index\.)?docker\.io/)?(library/(?=[^/]+$))?", "", repository)


def basic(login: Json) -> str:
    return base64.b64encode(f"{login['username']}:{login['password']}".encode()).decode()


@dataclass
class Docker:
    host: Host

    def remote(self, *arguments: str | Path, **options: object) -> tuple[int, str, str]:
        """Run a command that may contact a registry. With no logins given, the user's own apply."""
        if not (logins := self.host.params["logins"]):
            return self.host.attempt("docker", *arguments, **options)
        with tempfile.TemporaryDirectory() as folder:
            named = {LOGIN_NAMES.get(login["registry"], login["registry"]): login for login in logins}
            auths = {name: {"auth": basic(login)} for name, login in named.items() if not login["helper"]}
            helpers = {name: login["helper"] for name, login in named.items() if login["helper"]}
            for program in (f"docker-credential-{name}" for name in helpers.values()):
                if not shutil.which(program):
                    self.host.fail(f"airflow_registry_credential_helper needs the program {program} on this host.")
            Path(folder, "config.json").write_text(json.dumps({"auths": auths, "credHelpers": helpers}))
            return self.host.attempt("docker", f"--config={folder}", *arguments, **options)

    def inspect(self, kind: str, name: str) -> Json | None:
        code, out, _ = self.host.attempt("docker", kind, "inspect", local(name))
        return None if code else dict(json.loads(out)[0])

    def in_registry(self, tag: str) -> bool:
        """If it is, it is fetched too."""
        code, _, error = self.remote("pull", "--quiet", tag)
        if code and not NOT_FOUND.search(error):
            self.host.fail(f"The registry cannot be asked for {tag}: {tail(error)}")
        return not code

    def pull(self, image: str) -> bool:
        """Returns whether it had to be fetched."""
        if self.inspect("image", image):
            return False
        if self.host.check_mode:
            return True
        errors = []
        for source in self._sources(image):
            code, _, error = self.remote("pull", "--quiet", source)
            if not code:
                if source != image:
                    self.host.run("docker", "tag", source, local(image))
                return True
            errors.append(tail(error))
        self.host.fail(f"{image} cannot be pulled: " + "\n".join(errors))

    def _sources(self, image: str) -> list[str]:
        if not is_on_any_gateway(image):
            return [image]
        ours = (it["registry"] for it in self.host.params["logins"] if it["username"] in BUILT_IN_LOGINS)
        return [f"{gateway}/{image.partition('/')[2]}" for gateway in ours]

    def prune(self, keep: list[str]) -> bool:
        """Remove our images, but for these, their tags, and any that a container uses."""
        used = self.host.run("docker", "ps", "--all", "--format={{.Image}}").split()
        kept = {found["Id"] for name in {*keep, *used} if (found := self.inspect("image", name))}
        listed = self.host.run("docker", "images", "--quiet", "--no-trunc", f"--filter=label={LABEL}").split()
        stale = sorted(set(listed) - kept)
        if stale and not self.host.check_mode:
            self.host.run("docker", "rmi", "--force", *stale)
        return bool(stale)

    def digest(self, tag: str) -> str:
        """The image of this tag, by its digest in the tag's own repository."""
        repository = tag.rpartition(":")[0]
        for known in (self.inspect("image", tag) or {}).get("RepoDigests", []):
            name, _, digest = known.partition("@")
            if familiar(name) == familiar(repository):
                return f"{repository}@{digest}"
        self.host.fail(f"Docker knows no digest of {tag} in that repository.")
