import pytest

pytest.register_assert_rewrite("tests.shared", "tests.support")


def pytest_collection_modifyitems(items):
    """tests/cluster needs the hosts as Molecule converged them, and tests/faults deploys DAGs of its own."""
    items.sort(key=lambda item: item.path.parent.name != "cluster")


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
