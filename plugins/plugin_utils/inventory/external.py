"""The services that a team already runs, in place of a group or a built-in part."""

from collections.abc import Iterator
from urllib.parse import parse_qs, unquote, urlsplit

from ..addresses import in_url
from ..contract import Json, settings
from . import parsers

DATABASES = {"postgresql": 5432, "postgres": 5432, "mysql": 3306}
BROKERS = {"rediss": 6379, "redis": 6379, "amqps": 5671, "amqp": 5672}
LOG_LOGINS = ("writer", "reader")


def _url(value: object, ports: dict[str, int], like: str) -> tuple[str, Json, str, dict[str, list[str]]]:
    """The scheme, who logs in where, the path and the query. No message repeats it, since it may hold a password."""
    try:
        parts = urlsplit(parsers.text(value).strip())
        scheme = parts.scheme.partition("+")[0]
        place = {"host": parsers.address(parts.hostname), "port": parts.port or ports[scheme]}
    except (ValueError, KeyError):
        scheme = ""
    if scheme not in ports:
        raise ValueError(f"must be like {like}, with no password.")
    if parts.password is not None:
        raise ValueError("must hold no password. Put that, as it is, in the variable that ends in _password.")
    return scheme, place | {"user": unquote(parts.username or "")}, unquote(parts.path[1:]), parse_qs(parts.query)


def database_url(value: object) -> Json:
    like = "postgresql://USER@HOST:5432/DATABASE or mysql://USER@HOST:3306/DATABASE"
    scheme, place, name, query = _url(value, DATABASES, like)
    if not (name and place["user"]):
        raise ValueError(f"must name a user and a database, like {like}.")
    if query.keys() - {"sslmode"}:
        raise ValueError("takes only the option sslmode. A CA goes in airflow_services_ca_file.")
    engine = {"engine": scheme} if scheme == "mysql" else {}
    return place | engine | {"name": name, "tls": query.get("sslmode") != ["disable"]}


def broker_url(value: object) -> Json:
    scheme, place, name, query = _url(value, BROKERS, "rediss://USER@HOST:6379/0 or amqps://USER@HOST:5671/VHOST")
    engine = "redis" if scheme.startswith("redis") else "rabbitmq"
    if query:
        raise ValueError("takes no options. A CA goes in airflow_services_ca_file.")
    if engine == "redis" and name and not name.isdigit():
        raise ValueError("must end in the number of a Redis database.")
    if engine == "rabbitmq" and not place["user"]:
        raise ValueError("must name a user, like amqps://USER@HOST:5671/VHOST.")
    return place | {"engine": engine, "database": name, "tls": scheme in {"rediss", "amqps"}}


def problems(cluster: Json, groups: dict[str, list[str]]) -> Iterator[str]:
    for name in ("database", "broker"):
        if cluster[f"{name}_url"] and groups[name]:
            yield f"{groups[name][0]}: airflow_{name}_url replaces the group airflow_{name}. Keep one of them."
    for name in ("database", "broker"):
        if cluster[f"{name}_url"] and not cluster[f"{name}_password"]:
            yield f"airflow_{name}_url needs airflow_{name}_password."
    if cluster["database_url"] and not cluster["fernet_key"]:
        yield (
            "airflow_database_url needs airflow_fernet_key, or losing the control host would make the database's "
            "secrets unreadable. Make one with `openssl rand -base64 32 | tr +/ -_`, and keep it in Ansible Vault."
        )
    keys = [f"log_{login}_{part}" for login in LOG_LOGINS for part in ("key_id", "secret")]
    if any(cluster[name] for name in keys) and not all(cluster[name] for name in keys):
        yield f"Set all of {', '.join(f'airflow_{name}' for name in keys)}, or none."


def services(cluster: Json) -> Json:
    """Each as settings.json has it."""
    ca = str(settings.SERVICES_CA) if cluster["services_ca_file"] else settings.PUBLIC_CAS
    given = {name: cluster[f"{name}_url"] for name in ("database", "results", "broker")}
    if bucket := cluster["log_bucket"]:
        given["logs"] = bucket | {
            "endpoint": bucket["endpoint"].removeprefix("https://"),
            "region": cluster["log_bucket_region"],
            "key_ids": {f"log-{login}": cluster[f"log_{login}_key_id"] for login in LOG_LOGINS},
            "secrets": {f"log-{login}": f"log-{login}-key" for login in LOG_LOGINS},
        }
    return {name: service | {"ca": ca} for name, service in given.items() if service}


def doors(given: Json, groups: list[str]) -> dict[str, str]:
    """The HOST:PORT that a host of these groups must reach, by the variable that names it."""
    control = bool({"control", "peers"} & set(groups))
    names = ["database"] * control + ["broker"] * (control or "workers" in groups)
    found = {f"airflow_{name}_url": f"{in_url(it['host'])}:{it['port']}" for name in names if (it := given.get(name))}
    if names and (logs := given.get("logs")):
        found["airflow_log_bucket"] = _with_port(logs["endpoint"], 443)
    return found


def proxy_door(cluster: Json) -> dict[str, str]:
    if not (proxy := cluster["package_proxy"]):
        return {}
    place = urlsplit(proxy).netloc.rpartition("@")[2]
    return {"airflow_package_proxy": _with_port(place, 443 if proxy.startswith("https") else 80)}


def _with_port(place: str, usual: int) -> str:
    return place if ":" in place.rpartition("]")[2] else f"{place}:{usual}"
