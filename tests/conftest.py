import pytest

pytest.register_assert_rewrite("tests.shared", "tests.support")


@pytest.fixture(scope="session")
def standard(tmp_path_factory):
    """The team whose cluster tests/cluster and tests/faults share, and whose registry tests/chart uses."""
    from tests.support.standard import deployed

    return deployed(tmp_path_factory.mktemp("standard"))


@pytest.fixture(scope="session")
def markers(tmp_path_factory):
    from tests.support.markers import Markers

    server = Markers(tmp_path_factory.mktemp("markers") / "starts.jsonl")
    yield server
    server.close()


@pytest.fixture
def theirs():
    from tests.support.theirs import Theirs

    host = Theirs()
    yield host
    host.remove()
