import pytest

pytest.register_assert_rewrite("tests.shared", "tests.support")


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
