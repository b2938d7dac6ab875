"""The image's entry point: set the environment, then become a component or any other command."""

import json
import os
import socket
import subprocess
import sys
import time
from importlib import import_module

from ..contract import settings as files
from ..contract import timeouts, versions
from ..contract.pod_template import pod_template
from ..contract.roster import proof_queue
from ..contract.settings import Json
from ..dags.versions import copies
from ..failover import leaders
from ..metrics import statsd
from ..tasks import task_environment
from . import health, user_environment

# Every container has these, so airflow_env may replace them.
IMAGE_VARIABLES = {"PATH", "HOME", "HOSTNAME", "LANG", "PYTHONUNBUFFERED", "VIRTUAL_ENV"}
CONTROL = {"api-server", "scheduler", "triggerer", "dag-processor"}


def command(arguments: list[str], settings: Json) -> list[str]:
    airflow = ["python", "-P", "-m", "airflow_hybrid.process.run_airflow", arguments[0]]
    match arguments:
        case ["api-server"] if (certificate := files.FOLDER / "server.pem").exists():
            proxied = ["--proxy-headers"] if "FORWARDED_ALLOW_IPS" in settings["env"] else []
            return [*airflow, "api-server", "--ssl-cert", str(certificate), "--ssl-key", str(certificate), *proxied]
        case ["api-server"] if settings.get("dev"):
            return [*airflow, "api-server", "--host", "0.0.0.0"]
        case ["api-server", *options]:
            return [*airflow, "api-server", "--host", "127.0.0.1", "--proxy-headers", "--ssl-cert=", *options]
        case ["scheduler" | "triggerer" as name]:
            return [*airflow, name, "--skip-serve-logs"]
        case ["dag-processor"]:
            return [*airflow, "dag-processor"]
        case ["worker"]:
            worker = settings["worker"]
            # The roster adds the worker's real queues, so one that is not listed takes no work.
            return [
                *(*airflow, "celery", "worker", "--queues", proof_queue(worker["name"], worker["generation"])),
                *("--concurrency", str(worker["concurrency"]), "--pid", "/tmp/worker.pid"),
                *("--celery-hostname", f"{worker['generation']}@{socket.gethostname()}"),
                *("--skip-serve-logs", "--without-gossip", "--without-mingle"),
            ]
        case ["python", "-m", "airflow.sdk.execution_time.execute_workload", *workload]:
            return [*airflow[:-1], "pod", *workload]
        case ["airflow", "kubernetes", "generate-dag-yaml", *options]:
            return ["python", "-P", "-m", "airflow_hybrid.pods.print_yaml", *options]
        case ["admin", name]:
            return ["python", "-m", "airflow_hybrid.admin", name]
        case _:
            return arguments


def _start_background(component: str, settings: Json) -> dict[str, str]:
    """Returns the options that send Airflow's metrics to it."""
    options = statsd.divert(settings["config"]) if component in CONTROL and files.ours("metrics") else {}
    sockets = [int(options[statsd.SOCKET])] if options else []
    words = [sys.executable, "-m", "airflow_hybrid.process.background", component]
    subprocess.Popen(words, pass_fds=sockets, env=os.environ | options)
    return options


def _await_dags(settings: Json) -> None:
    """A plugin may import from the DAG folder as the component starts."""
    while not files.DAGS.exists():
        health.report("the container that keeps its DAG files has not started")
        time.sleep(0.2)
    if "database" in settings and files.releases_dags(settings["config"]):
        from ..dags.versions import following, store

        following.once(store.Store())


def _at_the_leaders(settings: Json) -> Json:
    """For Airflow's own command line, which knows one address of each. The components follow a change."""
    from_here = dict(settings)
    if "hosts" in (database := settings.get("database", {})):
        from_here["database"] = database | {"host": leaders.serving(database)}
    if "hosts" in (broker := settings.get("celery", {}).get("broker", {})):
        from_here["celery"] = settings["celery"] | {"broker": broker | {"host": leaders.serving(broker)}}
    return from_here


def main() -> None:
    arguments = sys.argv[1:] or ["airflow", "--help"]
    copies.begin()
    if not files.FOLDER.exists():
        os.execvp(arguments[0], arguments)
    settings = files.load()
    if problems := list(timeouts.problems(settings["config"], versions.installed())):
        raise SystemExit("\n".join(problems))
    # systemd restarts a worker at once, and one that the roster has dropped must not wait for logins that are gone.
    patient_worker = arguments[0] == "worker" and not settings["worker"].get("roster", True)
    if arguments[0] in CONTROL or patient_worker or (arguments[0] == "admin" and settings.get("awaits_setup")):
        health.await_services(settings)
    if "kubernetes" in settings:
        files.POD_TEMPLATE.write_text(json.dumps(pod_template(settings)))
    if arguments[0] in {"worker", *CONTROL}:
        _await_dags(settings)
    if arguments[0] == "dag-processor" and settings.get("standby"):
        import_module("airflow_hybrid.failover.standby").await_turn()
    os.environ["AIRFLOW_HOME"] = str(task_environment.make_home())
    ours = task_environment.trust() | files.environment(_at_the_leaders(settings))
    has_background = arguments[0] in {"worker", *CONTROL} - {"api-server"} and not settings.get("dev")
    if has_background or "AIRFLOW_IS_K8S_EXECUTOR_POD" in os.environ:
        ours |= _start_background(arguments[0], settings)
    if arguments[0] == "dag-processor":
        # Otherwise a second release within this time would pair the new code with the old structure.
        ours[files.variable_name("core", "min_serialized_dag_update_interval")] = "0"
    # What a pod_override or `docker run --env` sets for one container wins over the cluster's settings.
    theirs = {name: os.environ[name] for name in os.environ.keys() - IMAGE_VARIABLES}
    environment = {**os.environ, **ours, **theirs}
    environment |= user_environment.without_proxy(environment, settings) | user_environment.literal_options(environment)
    if arguments[0] == "worker":
        subprocess.Popen([sys.executable, "-m", "airflow_hybrid.tasks.memory_guard"])
    argv = command(arguments, settings)
    os.execvpe(argv[0], argv, environment)
