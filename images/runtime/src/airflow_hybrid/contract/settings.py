"""From a container's settings.json and secret files to Airflow's options.

docs/architecture.md describes the file.
"""

import json
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

from . import option_rules, timeouts, versions
from .limits import limits

Json = dict[str, Any]
Options = dict[str, Json]
Secret = Callable[[str], str]

FORMAT = 1
WITHOUT_RESULTS = 2
"""The same, from a chart, for an image that needs no result database. An earlier one refuses it."""
FOLDER = Path("/etc/airflow-hybrid")
CA_FILE = FOLDER / "ca.crt"
PUBLIC_CAS = "/etc/ssl/certs/ca-certificates.crt"
SERVICES_CA = FOLDER / "services-ca.crt"
TASK_CA = FOLDER / "task-ca.crt"
SPOOL = Path("/var/spool/airflow")
POD_TEMPLATE = Path("/tmp/pod-template.json")
PARSE_LOGS = Path("/tmp/dag-processor")
CODE = Path("/opt/airflow")
DAGS = CODE / "dags"
"""A link to `current` in DAG_COPIES, and from there to one version."""
DAG_COPIES = Path("/tmp/airflow-dags")
BAKED_DAGS = CODE / "baked/dags"
WANTED_DAGS = FOLDER / "dags-image"
"""In the chart: the digest of the image whose DAGs are wanted, or nothing for the running image's own."""
RELEASED_BUNDLE = "dags-folder"
RUNTIME = Path(__file__).parents[1]
USER_ID = 50000

POD_QUEUE = "kubernetes"
CELERY, KUBERNETES, LOCAL = "CeleryExecutor", "KubernetesExecutor", "LocalExecutor"
_EXECUTORS = {
    CELERY: f"{CELERY}:airflow_hybrid.celery.executor.{CELERY}",
    KUBERNETES: f"{KUBERNETES}:airflow_hybrid.pods.executor.{KUBERNETES}",
    LOCAL: f"{LOCAL}:airflow_hybrid.executors.local.{LOCAL}",
}

# PgBouncer hands each transaction another server connection, which knows no statement prepared before.
CONNECT_ARGS = {"prepare_threshold": None}

# Options that wire the cluster together or hold its keys, each with what to do in its place.
_DATABASE = "It follows the group airflow_database"
_LOGS = "Task logs go to the cluster's log store"
MANAGED = {
    ("core", "executor"): "Workers give CeleryExecutor, none give LocalExecutor, a cluster adds KubernetesExecutor",
    ("core", "fernet_key"): "Set airflow_fernet_key",
    ("core", "dags_folder"): "Set airflow_dags_dir",
    ("core", "plugins_folder"): "Set airflow_plugins_dir",
    ("core", "execution_api_server_url"): "It follows the group airflow_control",
    ("api", "base_url"): "Set airflow_url",
    ("api", "host"): "The API server listens behind nginx",
    ("api", "port"): "Put the port in airflow_url",
    ("api", "secret_key"): "Set airflow_secret_key",
    ("api", "ssl_cert"): "nginx serves TLS",
    ("api", "ssl_key"): "nginx serves TLS",
    ("api", "ssl_ca_file"): "Tasks trust the cluster's own CA",
    ("api_auth", "jwt_secret"): "Set airflow_jwt_secret",
    ("database", "sql_alchemy_conn"): _DATABASE,
    ("database", "sql_alchemy_conn_async"): _DATABASE,
    ("celery", "result_backend"): "Workers report to the API server, and Celery keeps no results",
    ("celery", "broker_url"): "It follows the group airflow_broker",
    ("celery", "celery_config_options"): "Set extra_celery_config in the same section",
    ("celery", "worker_concurrency"): "Set airflow_worker_concurrency",
    ("celery", "worker_autoscale"): "Set airflow_worker_concurrency",
    ("kubernetes_executor", "namespace"): "Set airflow_kubernetes_namespace",
    ("kubernetes_executor", "config_file"): "Set airflow_kubeconfig",
    ("kubernetes_executor", "pod_template_file"): "Use pod_override in a task's executor_config",
    ("logging", "base_log_folder"): _LOGS,
    ("logging", "logging_config_class"): _LOGS,
    ("logging", "remote_logging"): _LOGS,
}


@cache
def load() -> Json:
    settings: Json = json.loads((FOLDER / "settings.json").read_bytes(), object_hook=_from_secret)
    if settings["format"] not in {FORMAT, WITHOUT_RESULTS}:
        raise SystemExit(f"settings.json has format {settings['format']}, and this image reads format {FORMAT}.")
    return settings


def _from_secret(value: Json) -> object:
    """The chart mounts each key that a value names."""
    if value.keys() == {"fromSecret"}:
        return read_secret("secret_{name}_{key}".format_map(value["fromSecret"]))
    return value


def read_secret(name: str) -> str:
    return as_meant((FOLDER / name).read_bytes().decode())


def as_meant(secret: str) -> str:
    """A line break at the end of a single line comes from echo or a file. One that ends a key belongs to it."""
    return secret if "\n" in (line := secret.rstrip("\r\n")) else line


def ours(name: str) -> Any:
    """An option of the section [hybrid], which Airflow never sees, or None."""
    return load()["config"].get("hybrid", {}).get(name)


def patience() -> timeouts.Patience:
    return timeouts.patience(load()["config"])


def environment(settings: Json, secret: Secret = read_secret) -> dict[str, str]:
    """What the entry point adds to the environment. A later layer of options wins."""
    layers = [
        _defaults(),
        timeouts.options(settings["config"], versions.installed()),
        _capacity(settings),
        _login(settings["config"]),
        settings["config"] | {"hybrid": {}},
        _bundles(settings["config"]),
        _wiring(settings),
    ]
    layers += [part(settings[key], secret) for key, part in _PARTS.items() if key in settings]
    layers += [_dev()] if settings.get("dev") else []
    variables: dict[str, str] = {"AIRFLOW_CONFIG": str(CODE / "airflow.cfg"), **settings["env"]}
    for layer in layers:
        for section, options in layer.items():
            for key, value in options.items():
                variables[variable_name(section, key)] = as_text(option_rules.spelled(section, key, value))
    return variables


def variable_name(section: str, key: str) -> str:
    return f"AIRFLOW__{section.replace('.', '_')}__{key}".upper()


def as_text(value: object) -> str:
    if value is None:
        return ""
    return json.dumps(value) if isinstance(value, Mapping | list) else str(value)


def _defaults() -> Options:
    return {
        "core": {
            "load_examples": False,
            "auth_manager": "airflow.providers.fab.auth_manager.fab_auth_manager.FabAuthManager",
            # The default asks DNS, and hosts need none.
            "hostname_callable": "socket.gethostname",
        },
        # Airflow holds that many lines of a log, whatever their length.
        "api": {"client_use_public_certs": False, "log_stream_buffer_size": 50},
        "fab": {"cookie_secure": True, "config_file": CODE / "webserver_config.py"},
        "logging": {"colored_console_log": False, "dag_processor_child_process_log_directory": PARSE_LOGS},
        # The tasks of a scheduler that was killed wait this long for the next one to take them over.
        "scheduler": {"orphaned_tasks_check_interval": 15},
        "celery": {"sync_parallelism": 1, "task_track_started": False},
        # Why a pod failed is in its task's log.
        "kubernetes_executor": {"worker_pods_creation_batch_size": 16, "delete_worker_pods_on_failure": True},
    }


def _login(config: Options) -> Options:
    given = "webserver_config" in config.get("hybrid", {})
    return {"fab": {"config_file": RUNTIME / "process/webserver_config.py"}} if given else {}


def releases_dags(config: Options) -> bool:
    """With bundles of the team's own, the DAG folder has no versions, and changes only with the image."""
    return "dag_bundle_config_list" not in config.get("dag_processor", {})


def _bundles(config: Options) -> Options:
    """The released DAGs or the user's own bundles, the Git repositories, and the bundle that holds the proof DAG."""
    local = "airflow.dag_processing.bundles.local.LocalDagBundle"
    released = [{"name": RELEASED_BUNDLE, "classpath": "airflow_hybrid.dags.bundles.released.Bundle", "kwargs": {}}]
    own = config.get("dag_processor", {})
    theirs = json.loads(as_text(own.get("dag_bundle_config_list", released)))
    proof = {"name": "airflow-hybrid", "classpath": local, "kwargs": {"path": str(RUNTIME / "dags/bundled")}}
    repositories = config.get("hybrid", {}).get("git_dags", {})
    git = [{"name": name, "classpath": "airflow_hybrid.dags.bundles.git.Bundle", "kwargs": {}} for name in repositories]
    # We clear away released DAGs ourselves, and Airflow's process for that takes a slot's memory on each worker.
    cleanup = {"stale_bundle_cleanup_interval": 0} if releases_dags(config) and not git else {}
    return {"dag_processor": cleanup | own | {"dag_bundle_config_list": [*theirs, *git, proof]}}


def _capacity(settings: Json) -> Options:
    """The chart gives the size of the cluster. The plan gives each component the one limit that it applies."""
    if "capacity" not in settings:
        return dict(settings.get("limits", {}))
    size: Json = dict(limits(**settings["capacity"]))
    return {
        "core": {name: size[name] for name in ("parallelism", "max_active_tasks_per_dag")},
        "database": {"sql_alchemy_pool_size": size["sql_alchemy_pool_size"]},
    }


def _wiring(settings: Json) -> Options:
    prefix = urlsplit(settings["url"]).path
    return {
        "core": {
            "dags_folder": DAGS,
            "plugins_folder": CODE / "plugins",
            "executor": ",".join(_EXECUTORS[name] for name in settings["executors"]),
            "execution_api_server_url": f"{settings['control']}{prefix}/execution/",
        },
        # Before Airflow 3.3, tasks find the CA in ssl_cert. The API server gets its own value as an argument.
        "api": {
            "ssl_ca_file": CA_FILE,
            "ssl_cert": CA_FILE,
            **({"base_url": settings["url"]} if settings["url"] else {}),
        },
        "logging": {"base_log_folder": SPOOL, "logging_config_class": "airflow_hybrid.logs.handlers.LOGGING_CONFIG"},
    }


def _dev() -> Options:
    """For dev.yml: one machine, plain HTTP on its loopback address, and logs in a folder that all containers share."""
    stand_ins = [f"{name}:airflow_hybrid.executors.dev.{name}" for name in (KUBERNETES, CELERY)]
    bundle = {"name": RELEASED_BUNDLE, "classpath": "airflow_hybrid.dags.bundles.watched.Bundle", "kwargs": {}}
    return {
        "core": {"executor": ",".join([_EXECUTORS[LOCAL], *stand_ins])},
        "api": {"ssl_ca_file": "", "ssl_cert": "", "workers": 1},
        "fab": {"cookie_secure": False},
        "logging": {"base_log_folder": "/home/airflow/logs", "logging_config_class": ""},
        "dag_processor": {"dag_bundle_config_list": [bundle]},
    }


def trust(service: Json) -> str | None:
    """The CA bundle to verify a service with, or None for one that is reached without TLS."""
    return str(service.get("ca", CA_FILE)) if service.get("tls", True) else None


def _authority(service: Json, password: str) -> str:
    host = f"[{service['host']}]" if ":" in service["host"] else service["host"]
    return f"{quote(service.get('user', ''), safe='')}:{quote(password, safe='')}@{host}:{service['port']}"


def postgresql(database: Json, password: str, scheme: str = "postgresql+psycopg") -> str:
    tls = {"sslmode": "verify-full", "sslrootcert": ca} if (ca := trust(database)) else {"sslmode": "disable"}
    patience = 3 if "hosts" in database else 10
    # Without the last two, a connection to a host that has vanished hangs for a quarter of an hour or more.
    query = urlencode(tls | {"connect_timeout": patience, "keepalives_idle": 20, "tcp_user_timeout": 30_000})
    return f"{scheme}://{_authority(database, password)}/{quote(database['name'], safe='')}?{query}"


def is_mysql(database: Json) -> bool:
    return database.get("engine") == "mysql"


def _database_url(database: Json, password: str) -> str:
    if not is_mysql(database):
        return postgresql(database, password)
    tls = {"ssl_ca": ca} if (ca := trust(database)) else {}
    # Both drivers send a password as Latin-1, and the server knows it as UTF-8.
    authority = _authority(database, password.encode().decode("latin-1"))
    return f"mysql+pymysql://{authority}/{quote(database['name'], safe='')}?{urlencode(tls | {'charset': 'utf8mb4'})}"


def _metadata(database: Json, secret: Secret) -> Options:
    """Only control components get this part: with the database come its keys."""
    url, arguments = _database_url(database, secret("database")), "airflow_hybrid.contract.settings.CONNECT_ARGS"
    links = {"conn": url, "conn_async": url, "connect_args": arguments, "connect_args_async": arguments}
    if is_mysql(database):
        plain = _database_url(database | {"tls": False}, secret("database")).replace("pymysql", "aiomysql", 1)
        links = {"conn": url, "conn_async": plain, "connect_args_async": "airflow_hybrid.db.mysql_async.CONNECT_ARGS"}
    return {
        "core": {"fernet_key": secret("fernet")},
        "api": {"secret_key": secret("session")},
        "api_auth": {"jwt_secret": secret("jwt")},
        "database": {f"sql_alchemy_{name}": value for name, value in links.items()},
    }


def _celery(celery: Json, secret: Secret) -> Options:
    broker = celery["broker"]
    scheme, place = ("amqp", "/") if broker.get("engine") == "rabbitmq" else ("redis", "0")
    ca, place = trust(broker), quote(broker.get("database") or place, safe="")
    return {
        "celery": {
            "celery_config_options": "airflow_hybrid.celery.config.CONFIG",
            "broker_url": f"{scheme}{'s' if ca else ''}://{_authority(broker, secret('broker'))}/{place}",
            "result_backend": "disabled",
            "ssl_active": bool(ca),
            "ssl_mutual_tls": False,
            "ssl_cacert": ca,
        }
    }


def _kubernetes(kubernetes: Json, _: Secret) -> Options:
    return {
        "kubernetes_executor": {
            "namespace": kubernetes["namespace"],
            "in_cluster": kubernetes.get("in_cluster", False),
            "config_file": FOLDER / "kubeconfig",
            "pod_template_file": POD_TEMPLATE,
        }
    }


_PARTS = {"database": _metadata, "celery": _celery, "kubernetes": _kubernetes}
