"""Whatever the network does to single requests, the reader gets each line once. tests/cluster has the real store."""

import json
import tempfile
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from ansible_collections.airflow_hybrid.cluster.images.runtime.src.airflow_hybrid.logs import spool as log_spool
from ansible_collections.airflow_hybrid.cluster.images.runtime.src.airflow_hybrid.logs.store import LogStore, WebDav
from ansible_collections.airflow_hybrid.cluster.images.runtime.src.airflow_hybrid.process.gateway_client import Refused


class FlakyControl:
    def __init__(self):
        self.chunks, self.fault, self.reads = {}, None, 0

    def request(self, method, path, body=None):
        if method == "GET":
            self.reads += 1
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


@given(st.lists(st.tuples(st.integers(0, 60), st.integers(1, 20))), st.integers(0, 29))
def test_a_reader_can_begin_at_any_line_of_overlapping_chunks(spans, first):
    store, text = LogStore(WebDav(FlakyControl())), b"".join(b"%02d\n" % number for number in range(30))
    for start, length in [*spans, *((start, 5) for start in range(0, 90, 5))]:
        store.write("log", "1.ab", start, text[start : start + length])
    lines = store.open("log")["1.ab"].lines(3 * first)
    assert list(lines) == [(3 * number + 3, f"{number:02}") for number in range(first, 30)]


def test_an_hour_of_slow_output_is_read_in_a_few_requests(tmp_path):
    control, log, lines = FlakyControl(), tmp_path / "attempt=1.log", [f"{number:150}" for number in range(1800)]
    spool = log_spool.Spool(LogStore(WebDav(control)), tmp_path)
    with log.open("a", buffering=1) as file:
        for line in lines:
            print(line, file=file)
            spool.send(log, finished=line == lines[-1])
    (stream,) = LogStore(WebDav(control)).streams(log.name)
    assert list(stream) == lines
    assert control.reads == 10


def test_what_was_freed_is_not_sent_as_zeros_when_a_crash_loses_the_progress(tmp_path):
    store, log = LogStore(WebDav(control := FlakyControl())), tmp_path / "attempt=1.log"
    log.write_bytes(b"a line\n" * 100_000)
    log_spool.Spool(store, tmp_path).send(log)
    assert log.stat().st_blocks * 512 < 100_000
    progress = tmp_path / "attempt=1.log.sent"
    progress.write_text(f"{progress.read_text().split()[0]} 7")
    log_spool.Spool(store, tmp_path).send(log, finished=True)
    assert not any(b"\0" in chunk for chunk in control.chunks.values())
    assert [list(stream) for stream in store.streams(log.name)] == [["a line"] * 100_000]
