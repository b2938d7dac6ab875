"""python -m lab up | down | tools | testing | login"""

import argparse
import json
import os
import shlex
import shutil
import subprocess
import sys

from lab import engine, hosts, network, programs
from lab.machine import CHECKOUT, LOCAL, SHARED, LabError, install, run, step, succeeds


def up() -> None:
    """Start every host of the inventory, and Kubernetes. What already runs is kept."""
    LOCAL.mkdir(mode=0o700, exist_ok=True)
    engine.connect()
    wanted = hosts.from_inventory()
    for other in {"control1", "core1"} - wanted.keys():
        if succeeds("docker", "container", "inspect", hosts.container(other)):
            raise LabError(f"The lab runs another cluster, on {other}. Run `make down` first.")
    network.create()
    hosts.start(wanted)
    servers = {
        path.name: {"path": str(path), "emulator": how} for path, how in programs.fetch(programs.SERVERS).items()
    }
    variables = {"lab_programs": servers, "lab_kubernetes_version": programs.KUBERNETES}
    (LOCAL / "node.json").write_text(json.dumps(variables))
    subprocess.run(["ansible-playbook", "lab/node.yml", "--extra-vars", "@.lab/node.json"], check=True)


def down() -> None:
    """Remove all that the lab made."""
    if SHARED.exists():
        engine.connect()
        with step("Removing the lab"):
            hosts.remove()
            network.remove()
            engine.remove()
    if LOCAL.exists():
        shutil.rmtree(LOCAL)


def tools() -> None:
    """Put helm, helm3 and kubectl in .venv/bin, and fetch the Python that the hosts' code is tested with."""
    programs.install_clients()
    programs.oldest_python()


def testing() -> None:
    """Install the browser that the tests drive, and the program that opens backups."""
    install("chromium", "age")


def login() -> None:
    """Write .lab/env for the deployed cluster, and print the address and the login."""
    engine.connect()
    gateways = hosts.gateways()
    read = ("docker", "exec", hosts.container(next(iter(gateways))), "cat")
    secrets = json.loads(run(*read, "/var/lib/airflow-hybrid/secrets.json"))
    record = json.loads(run(*read, "/var/lib/airflow-hybrid/record.json"))
    (LOCAL / "ca.crt").write_text(secrets["ca"]["certificate"])
    exports = {
        "AIRFLOW_LAB_DIR": str(LOCAL),
        "KUBECONFIG": str(LOCAL / "kubeconfig"),
        "ANSIBLE_INVENTORY": str(CHECKOUT / os.environ.get("ANSIBLE_INVENTORY", "inventories/lab")),
        "AIRFLOW_URL": record["url"],
        "AIRFLOW_URLS": " ".join(f"https://{address}" for address in gateways.values()),
        "AIRFLOW_USER": "admin",
        "AIRFLOW_PASSWORD": secrets["passwords"]["admin"],
        "AIRFLOW_CA_FILE": str(LOCAL / "ca.crt"),
    }
    if "DOCKER_HOST" in os.environ:
        exports["DOCKER_HOST"] = os.environ["DOCKER_HOST"]
    lines = [f'export PATH={shlex.quote(str(CHECKOUT / ".venv/bin"))}:"$PATH"']
    lines += [f"export {name}={shlex.quote(value)}" for name, value in exports.items()]
    (LOCAL / "env").write_text("\n".join(lines) + "\n")
    print(f"\nAirflow is at {exports['AIRFLOW_URL']}, with a certificate from .lab/ca.crt")
    print(f"Log in as admin with the password {exports['AIRFLOW_PASSWORD']}")
    print("For ansible-playbook, helm and kubectl, run: . .lab/env")


def main() -> None:
    commands = {command.__name__: command for command in (up, down, tools, testing, login)}
    parser = argparse.ArgumentParser(prog="python -m lab")
    parser.add_argument("command", choices=commands)
    command = commands[parser.parse_args().command]
    os.chdir(CHECKOUT)
    try:
        command()
    except (LabError, subprocess.CalledProcessError) as error:
        sys.exit(f"lab: {error}")


if __name__ == "__main__":
    main()
