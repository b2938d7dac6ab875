"""Requirements as people write them for pip, read into one request for the build."""

import codecs
import hashlib
import os
import re
import shlex
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote, unquote

from packaging.requirements import InvalidRequirement, Requirement

from ....images.packages.request import Need, Request, no_login
from ..inventory import parsers
from ..inventory.requirement_lines import ADDRESS, logical
from ..refusal import PlanError

SHORT = {"-r": "--requirement", "-c": "--constraint", "-e": "--editable", "-i": "--index-url", "-f": "--find-links"}
# pip's options, and uv's for the same.
ADDRESSES = {"--index-url": "--index-url", "--extra-index-url": "--extra-index-url", "--find-links": "--find-links"}
VALUES = {"--trusted-host": "--allow-insecure-host", "--no-binary": "--no-binary", "--only-binary": "--only-binary"}
FLAGS = {"--pre": ["--prerelease=allow"], "--no-index": ["--no-index"], "--prefer-binary": [], "--require-hashes": []}


@dataclass
class Reader:
    """`place` is the folder of the build's context that gets this request's files."""

    place: str
    wheels_dir: str | None = None
    request: Request = field(default_factory=Request)
    files: dict[str, Path] = field(default_factory=dict)
    # An address without its login, and with it. They reach the build as a secret.
    logins: dict[str, str] = field(default_factory=dict)

    def variable(self, name: str, given: list[str], folder: Path) -> None:
        for line in given:
            self._line(line, name, folder, (), constraint=False)

    def file(self, file: Path, above: tuple[Path, ...] = (), *, constraint: bool = False) -> None:
        data = file.read_bytes()
        try:
            text = data.decode("utf-16" if data[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) else "utf-8-sig")
        except UnicodeDecodeError:
            raise PlanError(f"{file} is not text in UTF-8. Save it as that.") from None
        for number, line in logical(text):
            self._line(line, f"{file.name}:{number}", file.parent, (*above, file.resolve()), constraint=constraint)

    def archive(self, file: Path) -> str:
        """Its address in the build. That changes with its content, so a lock never takes one for another."""
        name = f"{self.place}/files/{hashlib.sha256(file.read_bytes()).hexdigest()[:12]}/{file.name}"
        self.files[name] = file
        return f"file:///{quote(name, safe='/+')}"

    def _line(self, line: str, where: str, folder: Path, above: tuple[Path, ...], *, constraint: bool) -> None:
        try:
            line = ADDRESS.sub(self._without_login, re.sub(r"\$\{(\w+)\}", _from_environment, line))
            if line.startswith("-"):
                self._option(line, where, folder, above)
            elif constraint:
                self.request.constraints.append(Need(parsers.requirement(line.partition(" --hash")[0]), where))
            else:
                self._need(line, where, folder)
        except ValueError as error:
            raise PlanError(no_login(f"{where}: this line {error}")) from None

    def _without_login(self, found: re.Match[str]) -> str:
        address = found[0]
        if address.startswith("git+") and not address.startswith(("git+https:", "git+http:")):
            raise ValueError("needs a key or a folder that the build does not have. Use git+https, with a token.")
        if (bare := no_login(address)) != address and (start := re.match(r"[^/]+//[^/]+/?[^@#?]*", address)):
            # Up to the branch, which a commit will replace.
            self.logins[no_login(start[0])] = start[0]
        return bare

    def _option(self, line: str, where: str, folder: Path, above: tuple[Path, ...]) -> None:
        name, value = re.findall(r"(--[\w-]*|-.?)[\s=]*(.*)", line)[0]
        name = SHORT.get(name, name)
        if name in FLAGS:
            self.request.options += FLAGS[name]
            rest = [value]
        elif name not in {*SHORT.values(), *ADDRESSES, *VALUES}:
            raise ValueError(f"has the option {name}, which a bake does not know. Remove it.")
        elif not value:
            raise ValueError(f"has {name} with nothing after it.")
        elif name == "--editable":
            return self._need(value, where, folder)
        else:
            value, *rest = shlex.split(value)
            self._valued(name, value, folder, above)
        if any(rest):
            self._option(" ".join(rest), where, folder, above)
        return None

    def _valued(self, name: str, value: str, folder: Path, above: tuple[Path, ...]) -> None:
        remote, path = value.startswith(("https://", "http://")), folder / value
        if name in VALUES:
            self.request.options += [f"{VALUES[name]}={it}" for it in value.split(",")]
        elif remote and name != "--requirement":
            self.request.options.append(f"{ADDRESSES.get(name, '--constraints')}={value}")
        elif remote:
            raise ValueError("includes an address, whose content a bake cannot follow. Save it as a file.")
        elif name in ADDRESSES:
            if not (self.wheels_dir and path.resolve() == Path(self.wheels_dir).resolve()):
                raise ValueError(f"has {name} with no web address. For a folder of wheels, set airflow_wheels_dir.")
        elif not path.is_file():
            raise ValueError(f"includes {os.path.normpath(path)}, and there is no such file.")
        elif path.resolve() in above:
            raise ValueError(f"includes {value}, which leads back to this file. Remove one of the two lines.")
        else:
            self.file(path, above, constraint=name == "--constraint")

    def _need(self, line: str, where: str, folder: Path) -> None:
        line, *hashes = re.split(r"\s+--hash[=\s]\s*", line)
        if egg := re.fullmatch(r"(\w[\w+]*://[^#\s]+)#(?:(\S*)&)?egg=([^&\s]+)(?:&(\S*))?(\s+;.*)?", line):
            fragment = "&".join(filter(None, (egg[2], egg[4])))
            line = f"{egg[3]} @ {egg[1]}{'#' * bool(fragment)}{fragment}{egg[5] or ''}"
        if local := re.fullmatch(r"([\w.,\[\] -]+@\s*)?(?:file:(?://)?)?([./].*|[^@:]*\.(?:whl|tar\.gz|zip))", line):
            if not (file := folder / unquote(local[2])).is_file():
                raise ValueError(
                    f"names {local[2]}, which is no wheel or source archive. "
                    "Build a wheel of it, and put that in airflow_wheels_dir."
                )
            line = (local[1] or "") + self.archive(file)
        if not ADDRESS.fullmatch(line):
            try:
                line = str(Requirement(line))
            except InvalidRequirement:
                raise ValueError(f'must be a requirement such as pandas==2.3.3, and is "{line}".') from None
        self.request.needs.append(Need(line, where, hashes))


def _from_environment(found: re.Match[str]) -> str:
    if found[1] not in os.environ:
        raise ValueError(f"uses {found[0]}, which is not set where Ansible runs. Export it.")
    return os.environ[found[1]]
