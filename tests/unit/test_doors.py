"""Our own paths of the API server, each behind its login."""

import pytest
from starlette.responses import Response
from starlette.testclient import TestClient

from ansible_collections.airflow_hybrid.cluster.images.runtime.src.airflow_hybrid.process import doors


async def echo(rest, body):
    return Response(rest.encode() + body)


@pytest.fixture
def ask(monkeypatch):
    monkeypatch.setattr(doors.settings, "load", lambda: {"url": "https://airflow.example.com/team"})
    listed = [doors.Door("/files/", [b"new", b"old"], echo), doors.Door("/metrics", [b"token"], echo, 4)]
    client = TestClient(doors.Doors(Response("Airflow"), listed))

    def request(path, login=None, body=b""):
        answer = client.put(path, headers={"Authorization": login} if login else {}, content=body)
        return answer.status_code, answer.text

    return request


def test_a_door_takes_only_its_own_logins(ask):
    assert ask("/team/files/a", "new", b"b") == ask("/team/files/a", "old", b"b") == (200, "ab")
    assert ask("/team/metrics", "token") == (200, "")
    assert ask("/team/files/a") == ask("/team/files/a", "token") == ask("/team/metrics", "new") == (401, "")


@pytest.mark.parametrize("path", ["/metrics", "/team/metrics2", "/team/metrics/a", "/team/files"])
def test_other_paths_are_airflows(ask, path):
    assert ask(path, "token") == (200, "Airflow")


def test_a_body_that_is_too_long_or_of_unknown_length_is_refused(ask):
    assert ask("/team/metrics", "token", b"1234") == (200, "1234")
    assert ask("/team/metrics", "token", b"12345") == ask("/team/metrics", "token", iter([b"1"])) == (413, "")
