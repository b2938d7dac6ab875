"""The Git repositories of airflow_git_dags."""

import re

from ..contract import Json
from . import parsers as p

TAKEN = {"dags-folder", "airflow-hybrid"}


def _url(value: object) -> str:
    """No message repeats it, since it may hold a token."""
    url = p.text(value).strip()
    if re.match(r"https://[^/]*@|ssh://[^/]*:[^/]*@", url):
        raise ValueError("must hold no login. Put that in a Connection, and name it in connection.")
    if not re.fullmatch(r"(https://|ssh://|\w[\w.-]*@[\w.-]+:)[^\s-]\S*", url):
        raise ValueError("must be like https://HOST/PATH, ssh://USER@HOST/PATH or USER@HOST:PATH.")
    return url


def _folder(value: object) -> str:
    if ".." in (folder := p.text(value).strip().strip("/")).split("/"):
        raise ValueError("must be a folder inside the repository.")
    return folder


def _lines(value: object) -> str:
    return "\n".join(p.text(value).strip().splitlines())


_FIELDS = {
    "url": _url,
    "ref": p.matching(r"[^\s-]\S*", "a branch, a tag or a commit"),
    "subdir": _folder,
    "refresh_interval": p.number(5, 86400),
    "connection": p.text,
    "known_hosts": _lines,
    "ca": _lines,
}


def _repository(value: object) -> Json:
    repository: Json = p.fields(_FIELDS, needs=("url",))({"url": value} if isinstance(value, str) else value)
    if not repository["url"].startswith("https:") and not {"connection", "known_hosts"} <= repository.keys():
        raise ValueError("uses SSH, and so needs connection, and in known_hosts what `ssh-keyscan HOST` prints.")
    return repository


def repositories(value: object) -> Json:
    parsed: Json = p.named(p.label, _repository, most=50)(value)
    for name in TAKEN & parsed.keys():
        raise ValueError(f"has {name}, which is the name of a built-in bundle.")
    return parsed
