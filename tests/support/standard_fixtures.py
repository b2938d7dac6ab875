"""The fixtures of tests/support/fixtures.py, for the standard cluster."""

import pytest

from tests.support import hosts
from tests.support.fixtures import *  # noqa: F403


@pytest.fixture(scope="session")
def repository(standard):
    return standard


@pytest.fixture(scope="session")
def secrets(standard):
    return hosts.kept("secrets")
