"""From a container's settings.json and secret files to Airflow's options.

The plan imports this module too, so it needs only the standard library.
docs/architecture.md describes the file.
"""

import json
import math
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

Json = dict[str, Any]
Options = dict[str, Json]
Secret = Callable[[str], str]

FORMAT = 1
FOLDER = Path("/etc/airflow-hybrid")
CA_FILE = FOLDER / "ca.crt"
SPOOL = Path("/var/spool/airflow")
POD_TEMPLATE = Path("/tmp/pod-template.json")
DAGS = Path("/opt/airflow/dags")
USER_ID = 50000

POD_QUEUE = "kubernetes"
CELERY, KUBERNETES, LOCAL = "CeleryExecutor", "KubernetesExecutor", "LocalExecutor"

LONGEST_TASK = 7 * 24 * 3600
LONGEST_OUTAGE = 600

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
    ("celery", "result_backend"): _DATABASE,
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


def load() -> Json:
    settings: Json = json.loads((FOLDER / "settings.json").read_bytes())
    if settings["format"] != FORMAT:
        raise SystemExit(f"settings.json has format {settings['format']}, and this image reads format {FORMAT}.")
    return settings


def read_secret(name: str) -> str:
    return (FOLDER / name).read_bytes().decode()


def environment(settings: Json, secret: Secret = read_secret) -> dict[str, str]:
    """What the entry point adds to the environment. A later layer of options wins."""
    layers = [
        _defaults(),
        _patience(),
        settings.get("limits", {}),
        settings["config"],
        _bundles(settings["config"]),
        _wiring(settings),
    ]
    layers += [part(settings[key], secret) for key, part in _PARTS.items() if key in settings]
    variables: dict[str, str] = dict(settings["env"])
    for layer in layers:
        for section, options in layer.items():
            variables |= {variable_name(section, key): as_text(value) for key, value in options.items()}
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
        "api": {"client_use_public_certs": False},
        "fab": {"cookie_secure": True},
        "logging": {"colored_console_log": False, "dag_processor_child_process_log_directory": "/tmp/dag-processor"},
        "celery": {"sync_parallelism": 1},
        # With no timeout, a worker whose broker has vanished is deaf for two minutes at a time.
        "celery_broker_transport_options": {"socket_connect_timeout": 10, "socket_keepalive": True},
        "kubernetes_executor": {
            "client_factory": "airflow_hybrid.kube_client.create",
            "worker_pods_creation_batch_size": 8,
            # A full quota makes a pod task wait. By default it would fail.
            "task_publish_max_retries": -1,
        },
    }


def _patience() -> Options:
    """Timeouts that must outlast an absent API server together, or the shortest one kills the task."""
    shortest_wait = 5
    return {
        "workers": {
            "execution_api_retries": math.ceil(LONGEST_OUTAGE / shortest_wait),
            "execution_api_retry_wait_min": shortest_wait,
            "execution_api_retry_wait_max": 2 * shortest_wait,
            "execution_api_timeout": 30,
        },
        "scheduler": {"task_instance_heartbeat_timeout": LONGEST_OUTAGE + 60},
        # A token is renewed only in the last fifth of its life.
        "execution_api": {"jwt_expiration_time": 5 * (LONGEST_OUTAGE + 60)},
        # Redis delivers a task again after this time, even while it runs.
        "celery_broker_transport_options": {"visibility_timeout": LONGEST_TASK},
    }


def _bundles(config: Options) -> Options:
    """The user's DAG bundles, and beside them the one that holds the proof DAG."""
    local = "airflow.dag_processing.bundles.local.LocalDagBundle"
    baked = [{"name": "dags-folder", "classpath": local, "kwargs": {}}]
    theirs = json.loads(as_text(config.get("dag_processor", {}).get("dag_bundle_config_list", baked)))
    proof = {"name": "airflow-hybrid", "classpath": local, "kwargs": {"path": str(Path(__file__).parent / "dags")}}
    return {"dag_processor": {"dag_bundle_config_list": [*theirs, proof]}}


def _wiring(settings: Json) -> Options:
    prefix = urlsplit(settings["url"]).path
    return {
        "core": {
            "executor": ",".join(settings["executors"]),
            "execution_api_server_url": f"{settings['control']}{prefix}/execution/",
        },
        "api": {"base_url": settings["url"], "ssl_ca_file": CA_FILE},
        "logging": {"base_log_folder": SPOOL, "logging_config_class": "airflow_hybrid.task_logs.LOGGING_CONFIG"},
    }


def _authority(service: Json, password: str) -> str:
    host = f"[{service['host']}]" if ":" in service["host"] else service["host"]
    return f"{quote(service.get('user', ''), safe='')}:{quote(password, safe='')}@{host}:{service['port']}"


def _postgresql(database: Json, password: str) -> str:
    query = urlencode({"sslmode": "verify-full", "sslrootcert": CA_FILE, "connect_timeout": 10})
    return f"postgresql+psycopg://{_authority(database, password)}/{quote(database['name'])}?{query}"


def _metadata(database: Json, secret: Secret) -> Options:
    """Only control components get this part: with the database come its keys."""
    url = _postgresql(database, secret("database"))
    return {
        "core": {"fernet_key": secret("fernet")},
        "api": {"secret_key": secret("session")},
        "api_auth": {"jwt_secret": secret("jwt")},
        "database": {
            "sql_alchemy_conn": url,
            "sql_alchemy_conn_async": url,
            "sql_alchemy_connect_args": "airflow_hybrid.settings.CONNECT_ARGS",
            "sql_alchemy_connect_args_async": "airflow_hybrid.settings.CONNECT_ARGS",
        },
    }


def _celery(celery: Json, secret: Secret) -> Options:
    return {
        "celery": {
            "celery_config_options": "airflow_hybrid.celery_config.CONFIG",
            "broker_url": f"rediss://{_authority(celery['broker'], secret('broker'))}/0",
            "result_backend": f"db+{_postgresql(celery['results'], secret('results'))}",
            "ssl_active": True,
            "ssl_mutual_tls": False,
            "ssl_cacert": CA_FILE,
        }
    }


def _kubernetes(kubernetes: Json, _: Secret) -> Options:
    return {
        "kubernetes_executor": {
            "namespace": kubernetes["namespace"],
            "in_cluster": False,
            "config_file": FOLDER / "kubeconfig",
            "pod_template_file": POD_TEMPLATE,
        }
    }


_PARTS = {"database": _metadata, "celery": _celery, "kubernetes": _kubernetes}
