import base64

import pytest

from lab.machine import CHECKOUT
from tests.support.fixtures import *  # noqa: F403
from tests.support.hosts import ansible_playbook
from tests.support.site import site  # noqa: F401

INVENTORY = ["-i", "inventories/lab", "-i", "molecule/default/inventory"]


@pytest.fixture(scope="session")
def play():
    """Run a playbook with the inventory that Molecule converged."""
    return lambda *arguments, cwd=CHECKOUT, **options: ansible_playbook(*INVENTORY, *arguments, cwd=cwd, **options)


@pytest.fixture(scope="session")
def everything(secrets, cluster):
    token = cluster.core.read_namespaced_secret("airflow-scheduler", "airflow-tasks-system").data["token"]
    keys = {"ca": secrets["ca"], **secrets["certificates"]}
    return {
        **secrets["passwords"],
        "fernet": secrets["fernet_keys"][0],
        "scheduler's token": base64.b64decode(token).decode(),
        "backup key": secrets["backup_key"]["private"].splitlines()[3],
        "airflow_control_env": "control-side-login-3f9a71",
        **{f"key of {name}": pair["key"].splitlines()[2] for name, pair in keys.items()},
    }
