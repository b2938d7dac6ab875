import base64

import pytest

from tests.support.site import site  # noqa: F401
from tests.support.standard_fixtures import *  # noqa: F403


@pytest.fixture(scope="module", autouse=True)
def as_deployed(repository):
    """For the many tests that only look. One that changes the cluster asks for `team`."""
    repository.reset()
    repository.converge()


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
