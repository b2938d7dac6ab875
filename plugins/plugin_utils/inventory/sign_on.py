"""airflow_webserver_config: FAB's own settings, which pass through as they are."""

from ..contract import Json
from . import parsers as p
from . import typed

NEEDS = {"ldap": "AUTH_LDAP_SERVER", "oauth": "OAUTH_PROVIDERS"}
# FAB takes any text for true, "false" too.
SWITCHES = (
    *("AUTH_USER_REGISTRATION", "AUTH_ROLES_SYNC_AT_LOGIN", "AUTH_RATE_LIMITED", "AUTH_LOCAL_ADMIN"),
    *("AUTH_LDAP_USE_TLS", "AUTH_LDAP_TLS_DEMAND", "AUTH_LDAP_ALLOW_SELF_SIGNED"),
)


def _type(value: object) -> str:
    return str(p.one_of("db", *NEEDS)(str(value).upper().removeprefix("AUTH_").lower()))


def _providers(value: object) -> object:
    return p.as_it_is(list)(typed.data(value))


_PARSERS = {
    "AUTH_TYPE": _type,
    "AUTH_LDAP_SERVER": p.matching(r"(?i:ldaps?)://\S+", "like ldaps://ldap.example.com"),
    "AUTH_LDAP_BIND_PASSWORD": p.password,
    "AUTH_ROLES_MAPPING": p.named(p.text, p.list_of(p.matching(".+", "a role"), separator=",")),
    "OAUTH_PROVIDERS": _providers,
} | dict.fromkeys(SWITCHES, p.boolean)


def webserver_config(value: object) -> Json:
    name = p.matching(r"[A-Za-z][A-Za-z0-9_]*", "one of FAB's settings, such as AUTH_TYPE")
    given = {p.within("has a name that", name, key).upper(): content for key, content in p.mapping(value).items()}
    parsed = {key: p.within(f"has {key}, which", _PARSERS.get(key, typed.data), given[key]) for key in given}
    for kind, needed in NEEDS.items():
        if (parsed.get("AUTH_TYPE") == kind) != (needed in parsed):
            raise ValueError(f"must have both AUTH_TYPE: {kind} and {needed}, or neither.")
    return parsed
