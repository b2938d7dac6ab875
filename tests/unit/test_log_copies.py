"""What a gateway says of the logs that it has yet to copy. tests/failover copies between real ones."""

import json
from email.utils import formatdate

import pytest

from ansible_collections.airflow_hybrid.cluster.roles.gateway.files import copy_logs


def lacking():
    return json.loads(copy_logs.INCOMPLETE.read_bytes())


@pytest.fixture
def copier(tmp_path, monkeypatch):
    class Source:
        def __init__(self, url, _):
            self.url = url

        def get(self, path):
            if self.url == "dead":
                raise ConnectionRefusedError
            assert not path or path == copy_logs.NEEDED or lacking()[self.url]
            listing = json.dumps([{"name": "chunk", "type": "file", "mtime": formatdate()}]).encode()
            return {"": listing, "chunk": b"a line"}.get(path)

    for name in ("STORE", "INCOMPLETE", "FULL"):
        monkeypatch.setattr(copy_logs, name, tmp_path / name)
    monkeypatch.setattr(copy_logs, "Source", Source)
    return copy_logs.Copier({"sources": ["well", "dead"], "days": 0})


def test_a_gateway_is_lacking_until_it_is_copied(copier):
    assert lacking() == {"well": True, "dead": True}
    copier.take_from("well")
    copier.take_from("dead")
    assert lacking() == {"dead": False}
    assert (copy_logs.STORE / "chunk").read_bytes() == b"a line"


def test_one_whose_logs_have_no_room_stays_lacking(copier):
    copy_logs.FULL.touch()
    copier.take_from("well")
    assert lacking()["well"] is True
    assert not copy_logs.STORE.exists()
