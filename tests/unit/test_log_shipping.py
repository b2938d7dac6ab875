"""Whatever the network does to single requests, the reader gets each line once. tests/cluster has the real store."""

import json
import tempfile
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from ansible_collections.airflow_hybrid.cluster.images.runtime.src.airflow_hybrid import log_spool
from ansible_collections.airflow_hybrid.cluster.images.runtime.src.airflow_hybrid.control import Refused
from ansible_collections.airflow_hybrid.cluster.images.runtime.src.airflow_hybrid.log_store import LogStore, WebDav


class FlakyControl:
    def __init__(self):
        self.chunks, self.fault = {}, None

    def request(self, method, path, body=None):
        if method == "GET":
            names = [{"name": name.removeprefix(path)} for name in self.chunks if name.startswith(path)]
            return json.dumps(names).encode() if path.endswith("/") else self.chunks[path]
        if self.fault == "request lost":
            raise ConnectionError
        if path in self.chunks:
            raise Refused(409)
        self.chunks[path] = body
        if self.fault == "answer lost":
            raise TimeoutError
        return b""


@given(st.lists(st.text(st.characters(exclude_characters="\n", exclude_categories=["Cs"]))), st.data())
def test_each_line_arrives_once_and_whole(lines, data):
    control, rest = FlakyControl(), "".join(f"{line}\n" for line in lines).encode()
    with tempfile.TemporaryDirectory() as folder:
        log, spool = Path(folder, "run@1/attempt=1.log"), log_spool.Spool(LogStore(WebDav(control)), Path(folder))
        log.parent.mkdir()
        with log.open("ab", buffering=0) as file:
            while rest:
                file.write(rest[: (cut := data.draw(st.integers(1, len(rest))))])
                rest, control.fault = rest[cut:], data.draw(st.sampled_from([None, "request lost", "answer lost"]))
                spool.send_all()
        control.fault = None
        spool.send(log, finished=True)
        assert list(log.parent.iterdir()) == []
    assert [line for stream in LogStore(WebDav(control)).streams("run@1/attempt=1.log") for line in stream] == lines


def test_a_resumed_task_and_its_trigger_share_the_first_log(tmp_path):
    store = LogStore(WebDav(FlakyControl()))
    for name, text in [
        ("attempt=1.log", "start"),
        ("attempt=1.log.trigger.7.log", "wait"),
        ("attempt=1.log", "resume"),
    ]:
        (tmp_path / name).write_text(f"{text}\n")
        log_spool.Spool(store, tmp_path).send(tmp_path / name, finished=True)
    assert [list(stream) for stream in store.streams("attempt=1.log")] == [["start"], ["wait"], ["resume"]]
