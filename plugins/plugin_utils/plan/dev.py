"""The local Airflow of dev.yml: the team's settings, without what may be a secret of production."""

import json
import re
from collections.abc import Collection

from ..contract import Json, settings
from ..inventory import objects

SLOTS = 4
SENSITIVE = re.compile(r"pass|secret|token|key|auth|cred|private|conn|dsn|webhook|^airflow_var_", re.IGNORECASE)
LOGIN = re.compile(r"://[^/\s]*@|PRIVATE KEY|(password|token|secret|key|sig)\W{0,2}[=:]", re.IGNORECASE)
OURS = ("longest_task", "preload", "speed_hooks_off")
# These lead to production, or to a way of signing on that is not there.
ELSEWHERE = {"hybrid", "secrets", "smtp", "email", "fab", "openlineage", "metrics", "traces", "sentry"}


def settings_and_withheld(cluster: Json, unplain: Json) -> tuple[Json, list[str]]:
    """`unplain` has the keys of `env` and `config` whose values are vaulted or computed, or None for all of them."""
    withheld: list[str] = []
    hidden = None if None in unplain.values() else _keys(unplain)

    def shown(values: Json, section: str = "") -> Json:
        if cluster["dev_secrets"]:
            return values
        unsafe = {name for name, value in values.items() if _may_be_secret(section, name, value, hidden)}
        withheld.extend(f"{section}.{name}".lstrip(".") for name in sorted(unsafe))
        return {name: value for name, value in values.items() if name not in unsafe}

    config = {name: shown(options, name) for name, options in cluster["config"].items() if name != "hybrid"}
    config["hybrid"] = {name: it for name, it in cluster["config"].get("hybrid", {}).items() if name in OURS}
    content = {
        "format": settings.FORMAT,
        "dev": True,
        "url": f"http://localhost:{cluster['dev_port']}",
        "control": "http://127.0.0.1:8080",
        "executors": [settings.LOCAL],
        "config": config,
        "env": shown(cluster["env"]) | cluster["dev_env"],
        "limits": {"core": {"parallelism": SLOTS}},
        "database": {"host": "127.0.0.1", "port": 5432, "name": "postgres", "user": "postgres", "tls": False},
    }
    for kind in () if cluster["dev_secrets"] else ("connections", "variables"):
        withheld += [f"the {kind[:-1].title()} {name}" for name in cluster[kind] if name not in cluster[f"dev_{kind}"]]
    return content, withheld


def _keys(unplain: Json) -> set[str]:
    """An option may be written as an environment variable."""
    return {part for keys in unplain.values() for key in keys or () for part in (key, key.rpartition("__")[2])}


def _may_be_secret(section: str, name: str, value: object, hidden: Collection[str] | None) -> bool:
    if hidden is None or section in ELSEWHERE or name.lower() in hidden or section in hidden:
        return True
    return bool(SENSITIVE.search(name) or LOGIN.search(json.dumps(value)))


def wanted_objects(cluster: Json) -> Json:
    theirs = objects.wanted(cluster)
    own = {
        kind: (theirs[kind] if cluster["dev_secrets"] else {}) | cluster[f"dev_{kind}"]
        for kind in ("connections", "variables")
    }
    return {kind: {} for kind in theirs} | own | {"pools": theirs["pools"]}
