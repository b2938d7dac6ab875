"""Each module deploys its own shape of cluster on bare hosts, and leaves none of it behind."""

import pytest

from tests.support import hosts
from tests.support.fixtures import *  # noqa: F403
from tests.support.site import site  # noqa: F401

pytest.register_assert_rewrite("tests.topologies.machine")


@pytest.fixture(scope="module")
def secrets(repository):
    """A module that runs tests/shared has a `repository` of its own, and so other secrets."""
    return hosts.kept("secrets")


@pytest.fixture(scope="module")
def ca_file(secrets, tmp_path_factory):
    (file := tmp_path_factory.mktemp("ca") / "ca.crt").write_text(secrets["ca"]["certificate"])
    return str(file)
