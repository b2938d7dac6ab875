import pytest

from lab.machine import CHECKOUT
from tests.support.fixtures import *  # noqa: F403
from tests.support.hosts import ansible_playbook

INVENTORY = ["-i", "inventories/lab", "-i", "molecule/default/inventory"]


@pytest.fixture(scope="session")
def play():
    """Run a playbook with the inventory that Molecule converged."""
    return lambda *arguments, cwd=CHECKOUT, **options: ansible_playbook(*INVENTORY, *arguments, cwd=cwd, **options)
