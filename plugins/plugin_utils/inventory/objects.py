"""Airflow's own objects, as an inventory writes them. No message repeats a value, since any may be a secret."""

import json
import re

from ....images.runtime.src.airflow_hybrid.contract.proof import PROOF
from ..contract import Json, settings
from . import parsers as p
from . import typed

KINDS = ("users", "roles", "connections", "variables", "pools")
BUILT_IN_ROLES = ("Admin", "Op", "User", "Viewer", "Public")


def _name(longest: int, *reserved: str) -> p.Parser:
    def parse(value: str) -> str:
        if not re.fullmatch(rf".{{1,{longest}}}", name := p.text(value).strip()):
            raise ValueError(f"must be one line of 1 to {longest} characters.")
        if name.lower() in map(str.lower, reserved):
            raise ValueError(f"is {name}. That one is built in, so choose another.")
        return name

    return parse


def _uri(value: object) -> str:
    if not re.fullmatch(r"[A-Za-z][\w+.-]*://\S*", uri := p.text(value).strip()):
        raise ValueError("must be a URI such as postgres://USER:PASSWORD@HOST/DATABASE, or a mapping of fields.")
    # Airflow would take the rest of such a password for the path, or drop it.
    if "#" in uri or (re.search(r"://[^/?@]*:[^/?@]*[/?][^@]*@", uri) and not re.search(r":\d+[/?]", uri)):
        raise ValueError("has a #, / or ? that a URI must percent-encode. Write it as a mapping of fields.")
    return uri


def _extra(value: object) -> Json:
    try:
        return p.mapping(json.loads(value) if type(value) is str else typed.data(p.mapping(value)))
    except json.JSONDecodeError:
        raise ValueError("must be a mapping, or one in JSON.") from None


def _secret(value: object) -> str:
    return settings.as_meant(p.digits_as_text(value))


_CONNECTION_FIELDS = p.fields(
    {
        "conn_type": p.matching(r"[A-Za-z0-9_-]+", "a type such as postgres"),
        **dict.fromkeys(("host", "schema", "login", "description"), p.digits_as_text),
        "password": _secret,
        "port": p.number(1, 65535),
        "extra": _extra,
    },
    needs=("conn_type",),
)


def _connection(value: object) -> object:
    return _uri(value) if isinstance(value, str) else _CONNECTION_FIELDS(value)


def _variable(value: object) -> object:
    return typed.data(value) if isinstance(value, dict | list) else p.digits_as_text(value)


def _slots(value: object) -> int:
    return -1 if str(value).strip() == "-1" else int(p.number(0, 1_000_000)(value))


def _pool(value: object) -> Json:
    known: dict[str, p.Parser] = {"slots": _slots, "description": p.text, "include_deferred": p.boolean}
    return dict(p.fields(known, needs=("slots",))(value if isinstance(value, dict) else {"slots": value}))


def variables(value: object) -> Json:
    return dict(p.named(_name(250), _variable)(p.mapping(value)))


def users(value: object) -> Json:
    details = dict.fromkeys(("first_name", "last_name", "email"), _name(256))
    known = {"roles": p.list_of(_name(64), separator=","), "password": p.password, **details}
    parsed = p.named(_name(256, "admin"), p.fields(known, needs=("roles",)))(value)
    if len({name.lower() for name in parsed}) < len(parsed):
        raise ValueError("has two names that differ only in case.")
    return dict(parsed)


connections = p.named(p.matching(r"[\w#!()\-.:/\\]{1,250}", "a Connection's id"), _connection)
pools = p.named(_name(256, "default_pool", PROOF), _pool)
roles = p.named(_name(64, *BUILT_IN_ROLES), p.named(_name(250), p.list_of(_name(100))))


def wanted(cluster: Json) -> Json:
    return {kind: cluster[kind] for kind in KINDS}
