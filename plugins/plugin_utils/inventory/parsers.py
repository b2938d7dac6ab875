"""From a value as someone typed it to the one form that the plan uses.

A parser raises ValueError with the rest of a sentence that begins with the variable's name. It may be given a Typed
in place of any number or boolean, and never returns one.
"""

import base64
import binascii
import ipaddress
import json
import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from packaging.requirements import InvalidRequirement, Requirement

from ..addresses import in_url
from ..contract import Json, option_rules, settings
from . import options, typed
from .typed import Typed

Parser = Callable[[Any], Any]


def text(value: object) -> str:
    # Whoever writes `password: no` may mean to have none.
    if not isinstance(value, str) or isinstance(typed.read(value), bool):
        raise ValueError(f"must be text, and is {kind(value)}. Put it in quotes.")
    if "\0" in value:
        raise ValueError("must not hold a NUL character.")
    return str(value)


def kind(value: object) -> str:
    kinds = {bool: "true or false", int: "a number", float: "a number", list: "a list", dict: "a mapping", str: "text"}
    return kinds.get(type(typed.read(value)), "empty" if value is None else "a date") + typed.where(value)


def _shown(value: object) -> str:
    return f"{value}{typed.where(value)}" if isinstance(value, Typed) else json.dumps(value)


def _decimal(value: object) -> object:
    """YAML takes 010 for eight, and 12:30 for 750."""
    if not isinstance(value, Typed) or type(value.read) is not int or ":" in value:
        return value
    return int(value) if re.fullmatch(r"[-+]?[0-9]+(_[0-9]+)*", value) else value.read


def matching(pattern: str, wanted: str) -> Parser:
    def parse(value: object) -> str:
        if not re.fullmatch(pattern, word := text(value).strip()):
            raise ValueError(f'must be {wanted}, and is "{word}".')
        return word

    return parse


def number(least: int, most: int) -> Parser:
    def parse(given: object) -> int:
        value = _decimal(given)
        if isinstance(value, bool) or not re.fullmatch(r"[0-9]{1,9}", str(value).strip()):
            raise ValueError(f"must be a whole number from {least} to {most}, and is {_shown(value)}.")
        if not least <= int(str(value)) <= most:
            raise ValueError(f"must be from {least} to {most}, and is {value}.")
        return int(str(value))

    return parse


def boolean(value: object) -> bool:
    word = str(value).strip().lower()
    if word not in {"true", "yes", "on", "1", "false", "no", "off", "0"}:
        raise ValueError(f"must be true or false, and is {_shown(value)}.")
    return word in {"true", "yes", "on", "1"}


def one_of(*choices: str) -> Parser:
    def parse(value: object) -> str:
        if (word := str(value).strip().lower()) not in choices:
            raise ValueError(f"must be {' or '.join(choices)}, and is {_shown(value)}.")
        return word

    return parse


def list_of(item: Parser, separator: str = r"[,\s]+") -> Parser:
    def parse(value: object) -> list[Any]:
        is_text = isinstance(value, str) and not isinstance(typed.read(value), bool)
        items = [word for word in re.split(separator, str(value)) if word.strip()] if is_text else value
        if not isinstance(items, list):
            raise ValueError(f"must be a list, and is {kind(value)}.")
        return sorted({within("has an item that", item, entry) for entry in items})

    return parse


def within(place: str, parser: Parser, value: object) -> Any:
    try:
        return parser(value)
    except ValueError as error:
        raise ValueError(f"{place} {error}") from None


def mapping(value: object) -> Json:
    if not isinstance(value, dict):
        raise ValueError(f"must be a mapping of names to values, and is {kind(value)}.")
    return value


def fields(known: dict[str, Parser], *, needs: tuple[str, ...] = ()) -> Parser:
    def parse(value: object) -> Json:
        given = {
            name: content for name, content in mapping({} if value is None else value).items() if content is not None
        }
        for name in given.keys() - known.keys():
            raise ValueError(f"has {name}, and takes only {', '.join(known)}.")
        for name in set(needs) - given.keys():
            raise ValueError(f"needs {name}.")
        return {name: within(f"has {name}, which", known[name], content) for name, content in given.items()}

    return parse


def named(name: Parser, entry: Parser, most: int = 5000) -> Parser:
    """A mapping from names, or a list of mappings that each have a `name`."""

    def parse(value: object) -> Json:
        if isinstance(value, list) and all(isinstance(it, dict) and "name" in it for it in value):
            pairs = [(it["name"], {key: it[key] for key in it if key != "name"}) for it in value]
        else:
            pairs = list(mapping(value).items())
        if len(pairs) > most:
            raise ValueError(f"takes up to {most} entries.")
        parsed = {}
        for given, content in pairs:
            if (key := within("has a name that", name, digits_as_text(given))) in parsed:
                raise ValueError(f"has {key} twice.")
            parsed[key] = within(f"has {key}, which", entry, content)
        return parsed

    return parse


def digits_as_text(value: object) -> str:
    """For where only text can be meant. A number that is not Typed comes from JSON, or from a template's sum."""
    return text(str(value) if type(value) is int or isinstance(value, Typed) else value)


def as_it_is(wanted: type[list[Any] | dict[str, Any]]) -> Parser:
    def parse(value: object) -> object:
        if not isinstance(value, wanted):
            raise ValueError(f"must be {kind(wanted())}, and is {kind(value)}.")
        return typed.data(value, kubernetes=True)

    return parse


def mebibytes(value: object) -> int:
    size = re.fullmatch(r"([0-9]+(?:\.[0-9]+)?) ?([mg])(?:i|b|ib)?", str(value).strip().lower())
    if not size or (amount := int(float(size[1]) * (1024 if size[2] == "g" else 1))) < 512:
        raise ValueError(f"must be a size of at least 512Mi, such as 8Gi, and is {_shown(value)}.")
    return amount


def password(value: object) -> str:
    word = settings.as_meant(text(value))
    if not word or re.search(r"[\r\n]", word) or len(word.encode()) > 500:
        raise ValueError("must be one line of 1 to 500 bytes.")
    return word


def key(value: object) -> str:
    if len(word := password(value)) < 32:
        raise ValueError("must have at least 32 characters.")
    return word


def token(value: object) -> str:
    if not re.fullmatch(r"[!-~]+", word := key(value)):
        raise ValueError("must have only ASCII letters, digits and punctuation.")
    return word


def fernet_key(value: object) -> str:
    try:
        if len(base64.b64decode(word := password(value), b"-_", validate=True)) == 32:
            return word
    except binascii.Error:
        pass
    raise ValueError("must be 32 bytes in URL-safe Base64. Leave it out to have one made.")


def address(value: object) -> str:
    """Without an IPv6 address's brackets, and without a name's last dot, which no certificate has."""
    word = text(value).strip()
    with suppress(ValueError):
        # A zone, as in fe80::1%eth0, means nothing on another host.
        if "%" not in word:
            return str(ipaddress.ip_address(_unbracketed(word)))
    name = matching(r"(?![0-9.]+$)[A-Za-z0-9]([A-Za-z0-9._-]*[A-Za-z0-9])?\.?", "a DNS name or an IP address")
    return str(name(word)).lower().removesuffix(".")


def _unbracketed(word: str) -> str:
    return re.sub(r"^\[(.*)\]$", r"\1", word)


def no_proxy(value: object) -> str:
    """Most programs know no star but the lone one, and all take .corp for a domain."""
    shape = matching(r"\*|(\*\.)?[\w.:/-]+", "a host name, an address, or a domain such as .corp")
    return re.sub(r"^\*\.", ".", shape(_unbracketed(text(value).strip())))


def web_address(value: object) -> str:
    """May hold a login, so it is never repeated in a message."""
    if not re.fullmatch(r"https?://\S+", word := text(value).strip()):
        raise ValueError("must be an address that begins with http:// or https://.")
    return word


def airflow_url(value: object) -> str:
    shape = matching(r"(?i:https)://[^/@?#\s]+(/[\w~-][\w.~-]*)*/?", "like https://airflow.example.com/optional/path")
    url = shape(value)
    try:
        parts = urlsplit(url)
    except ValueError:
        raise ValueError("has a host that must be a DNS name or an IP address.") from None
    if not parts.path.isascii():
        raise ValueError("must have a path in ASCII.")
    port = within("has a port that", number(1, 65535), parts.netloc.rpartition("]")[2].partition(":")[2] or 443)
    host = within("has a host that", address, parts.hostname)
    return f"https://{in_url(host)}{'' if port == 443 else f':{port}'}{parts.path.rstrip('/')}"


def age_recipient(value: object) -> str:
    """A private key pasted by mistake is never repeated in a message."""
    if not (found := re.match(r"age1[a-z0-9]{58}$|ssh-(ed25519|rsa) [A-Za-z0-9+/=]+", text(value).strip())):
        raise ValueError("must be a public key that begins with age1, ssh-ed25519 or ssh-rsa.")
    return found[0]


def bucket(value: object) -> Json:
    shape = r"(https://(?:\[[0-9A-Fa-f:.]+\](?::[0-9]+)?|[\w.:-]+))/([a-z0-9][a-z0-9._-]+)(?:/(.*))?"
    if not (found := re.fullmatch(shape, text(value).strip())):
        raise ValueError("must be like https://s3.eu-west-1.amazonaws.com/BUCKET/FOLDER.")
    return {"endpoint": found[1], "name": found[2], "prefix": f"{(found[3] or '').strip('/')}/".lstrip("/")}


def requirement(value: object) -> str:
    try:
        Requirement(line := text(value).strip())
    except InvalidRequirement:
        raise ValueError(f'must be a requirement such as pandas==2.3.3, and is "{_no_login(value)}".') from None
    return line


requirements = list_of(requirement, separator=r"\n")
debian_packages = list_of(matching(r"[a-z0-9][a-z0-9+.-]+(=[\w.+:~-]+)?", "a Debian package name"))


def _no_login(value: object) -> str:
    return re.sub(r"://[^/\s]*@", "://", str(value))


queue = matching(r"[A-Za-z0-9_][A-Za-z0-9_.:-]{0,199}", "a queue name of letters, digits and _ . : -")
namespace = matching(r"[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?", "a namespace's name")
label = matching(r"[a-z0-9]([a-z0-9-]{0,38}[a-z0-9])?", "up to 40 lower-case letters, digits and hyphens")


def queues(value: object) -> list[str]:
    names: list[str] = list_of(queue)(value)
    if not names:
        raise ValueError("must name a queue. To stop a worker, set airflow_worker_state to drained.")
    if settings.POD_QUEUE in names:
        raise ValueError(f'must not name "{settings.POD_QUEUE}": tasks of that queue run in pods.')
    return names


def environment(value: object) -> dict[str, str]:
    variables = {}
    for given, content in mapping(value).items():
        name = within(
            "has a name that", matching(r"[A-Za-z_][A-Za-z0-9_]*", "letters, digits and _"), _characters(given)
        )
        variables[name] = within(f"has {name}, which", digits_as_text, content)
        if found := re.fullmatch(r"AIRFLOW__(\w+?)__(\w+)", name):
            options.check(section := found[1].lower(), option := found[2].lower(), content)
            variables[name] = settings.as_text(option_rules.spelled(section, option, variables[name]))
    return variables


def annotations(value: object) -> dict[str, str]:
    name = matching(r"([a-z0-9.-]+/)?[A-Za-z0-9][A-Za-z0-9_.-]*", "like eks.amazonaws.com/role-arn")
    return {
        within("has a name that", name, _characters(key)): within(f"has {key}, which", text, _characters(content))
        for key, content in mapping(value).items()
    }


def _characters(value: object) -> object:
    return str(value) if isinstance(value, Typed) else value


def config(value: object) -> dict[str, Json]:
    name = matching(r"[A-Za-z0-9_][A-Za-z0-9_.-]*", "letters, digits and _ . -")
    sections: dict[str, Json] = {}
    for typed_section, given in mapping(value).items():
        section = within("has a section that", name, _characters(typed_section)).lower()
        # A section whose last option is commented out.
        listed = within(f"has the section {section}, which", mapping, {} if given is None else given)
        for typed_option, content in listed.items():
            option = within(f"has an option in {section} that", name, _characters(typed_option)).lower()
            options.check(section, option, content)
            parse = partial(_option, section, option)
            sections.setdefault(section, {})[option] = within(f"has {section}.{option}, which", parse, content)
    return sections


def _option(section: str, option: str, value: object) -> object:
    wanted = option_rules.kind(section, option)
    if wanted in option_rules.SEPARATORS and isinstance(value, list):
        value = [within("has an item that", digits_as_text, item) for item in value]
    elif not isinstance(value, Typed):
        value = typed.data(value)
    elif wanted in {"integer", "number"}:
        value = typed.amount(_decimal(value))
    elif isinstance(value.read, bool) and wanted in {"boolean", None}:
        value = value.read if wanted else typed.data(value)
    else:
        value = typed.data(value) if value.is_exact else str(value)
    text(settings.as_text(value))
    return option_rules.spelled(section, option, value)
