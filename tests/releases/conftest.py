import pytest

from lab import hosts as lab_hosts
from tests.support.fixtures import *  # noqa: F403


@pytest.fixture(scope="session", autouse=True)
def spare_host(lab_engine):
    lab_hosts.start(lab_hosts.from_inventory() | {"worker3": "172.29.77.23"})
