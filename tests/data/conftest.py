import pytest

from tests.support import data
from tests.support.fixtures import *  # noqa: F403


@pytest.fixture
def airflow(team, tmp_path):
    """A login of its own for each test, since some replace the keys."""
    return data.log_in(tmp_path)


@pytest.fixture
def stored(team, markers, tmp_path):
    return data.Stored(tmp_path, markers)
