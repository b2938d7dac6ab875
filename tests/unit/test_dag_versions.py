"""Which files a release parses again, what a version is called, and how a container's copies are made."""

import json
from importlib.machinery import SourceFileLoader

import pytest

from ansible_collections.airflow_hybrid.cluster.images.runtime.src.airflow_hybrid.dags.gate.memory import Memory
from ansible_collections.airflow_hybrid.cluster.images.runtime.src.airflow_hybrid.dags.versions import copies
from ansible_collections.airflow_hybrid.cluster.images.runtime.src.airflow_hybrid.speed import bytecode
from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.contract import dag_versions
from tests.support.probing import printed

FILES = {"a.py": 1, "b.py": 1, "helper.py": 1, "sql/q.sql": 1, "teams/one.yml": 1}


def note(*read, listed=(), outside="", is_opaque=False, digest="same", due=None):
    report = {"errors": [], "unparsed": []}
    return {
        "read": read,
        "listed": listed,
        "outside": outside,
        "is_opaque": is_opaque,
        "report": report,
        "digest": digest,
        "due": due,
    }


@pytest.fixture
def memory():
    it = Memory()
    notes = {
        "a.py": note("a.py", "helper.py", "optional.py", "sql/q.sql"),
        "b.py": note("b.py", "flags", listed=["teams"]),
    }
    it.switch(FILES, notes, notes)
    return it


@pytest.mark.parametrize(
    ("change", "affected"),
    [
        ({}, []),
        ({"b.py": 2}, ["b.py"]),
        ({"helper.py": 2}, ["a.py"]),
        ({"helper.py": None}, ["a.py"]),
        ({"sql/q.sql": 2}, ["a.py"]),
        ({"optional.py": 1}, ["a.py"]),
        ({"teams/two.yml": 1}, ["b.py"]),
        ({"teams/deep/two.yml": 1}, ["b.py"]),
        ({"flags/on": 1}, ["b.py"]),
        ({"README.md": 1, "unused.py": 1}, []),
    ],
)
def test_a_release_parses_the_files_that_read_or_missed_what_changed(memory, change, affected):
    files = {name: content for name, content in (FILES | change).items() if content}
    assert memory.affected(["a.py", "b.py"], files) == affected


def test_what_cannot_be_known_is_parsed(memory):
    memory.keep("a.py", note("a.py", is_opaque=True))
    assert memory.affected(["a.py", "new.py"], FILES | {"new.py": 1}) == ["new.py"]
    assert memory.affected(["a.py"], FILES | {"table.parquet": 1}) == ["a.py"]


@pytest.mark.parametrize("sign", [{"outside": "socket.connect"}, {"digest": "another"}, {"due": 1}])
def test_a_file_rests_only_while_nothing_else_can_change_it(memory, sign):
    memory.keep("a.py", note("a.py", **sign))
    assert (memory.rests("a.py"), memory.rests("b.py")) == (False, True)


@pytest.mark.parametrize("by", ["alice", "../a b/ü\n", ", files 0000000000000000", "x" * 500])
def test_a_versions_name_is_a_file_name_that_gives_its_id_back(by):
    name = dag_versions.name("0123456789abcdef", by, "abc123")
    assert (dag_versions.id_in(name), "/" in name, len(name) < 200) == ("0123456789abcdef", False, True)


def test_a_commit_of_git_names_no_version():
    assert (dag_versions.id_in("a" * 40), dag_versions.id_in(None)) == (None, None)


class Source:
    def __init__(self, folder, **texts):
        folder.mkdir()
        for name, text in texts.items():
            (folder / name).write_text(text)
        self.texts, self.asked = texts, []
        self.files = dag_versions.manifest({name: folder / name for name in texts})
        self.id = dag_versions.identify(self.files)

    def manifest(self, _):
        return self.files

    def contents(self, _, files):
        self.asked += files
        return (iter([self.texts[name].encode()]) for name in files)


@pytest.fixture
def place(tmp_path, monkeypatch):
    baked = Source(tmp_path / "baked", large="baked")
    monkeypatch.setattr(copies, "baked", lambda: {"id": baked.id, "files": baked.files})
    for name, path in {"BAKED_DAGS": "baked", "DAG_COPIES": "copies", "CURRENT": "copies/current"}.items():
        monkeypatch.setattr(copies, name, tmp_path / path)
    copies.begin()
    return tmp_path


def test_only_what_no_copy_has_is_fetched(place):
    one, two = Source(place / "1", large="baked", a="1", b="1b"), Source(place / "2", large="baked", a="2", moved="1b")
    trees = [copies.fetch(it.id, it) for it in (one, two)]
    assert (one.asked, two.asked) == (["a", "b"], ["a"])
    assert [{file.name: file.read_text() for file in tree.iterdir()} for tree in trees] == [one.texts, two.texts]


def test_a_damaged_file_makes_no_copy(place):
    source = Source(place / "1", a="right")
    source.texts["a"] = "wrong"
    with pytest.raises(OSError, match="arrived damaged"):
        copies.fetch(source.id, source)
    assert not (place / "copies" / source.id).exists()
    source.texts["a"] = "right"
    assert (copies.fetch(source.id, source) / "a").read_text() == "right"


def test_a_copy_stays_while_a_task_holds_it(place, monkeypatch):
    monkeypatch.setattr(copies, "SPARED_SECONDS", 0.05)
    held, idle, new = (Source(place / name, a=name) for name in "123")
    with copies._locked(copies.fetch(held.id, held), copies.fcntl.LOCK_SH):
        copies.fetch(idle.id, idle)
        for it in (held, idle):
            copies.os.utime(place / f"copies/{it.id}.json", (0, 0))
        copies.fetch(new.id, new)
    assert [(place / "copies" / it.id).exists() for it in (held, idle, new)] == [True, False, True]


def test_a_task_runs_what_the_keeper_has_compiled_of_the_same_source(place, monkeypatch):
    for number in "12":
        source = Source(place / number, **{"a.py": f"def f(): return {number}", "broken.py": "def"})
        bytecode.keep(tree := copies.fetch(source.id, source))
        copies.os.utime(tree.with_suffix(".json"), (0, 0))
    assert len(list((place / "copies/.bytecode").iterdir())) == 2

    compiled = []
    monkeypatch.setattr(SourceFileLoader, "source_to_code", lambda _, data, _path: compiled.append(data))
    bytecode.install("worker")
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    codes = [
        SourceFileLoader("a", str(it)).get_code("a") for it in (tree / "a.py", tree / "broken.py", place / "1/a.py")
    ]
    monkeypatch.undo()
    exec(codes[0], names := {})
    assert (names["f"](), names["f"].__code__.co_filename) == (2, str(tree / "a.py"))
    assert compiled == [b"def", b"def f(): return 1"]


@pytest.mark.parametrize(
    ("code", "read", "is_outside"),
    [
        ("import helper", "helper.py", False),
        ("__import__('importlib').util.find_spec('absent')", "absent.py", False),
        ("(here / 'flag').exists()", "flag", False),
        ("open('elsewhere.txt', 'a').close()", "dag.py", True),
        ("__import__('subprocess').run(['true'])", "dag.py", True),
        ("__import__('ctypes').CDLL(None).usleep(1000)", "dag.py", True),
    ],
)
def test_a_trace_sees_what_a_file_reads(tmp_path, code, read, is_outside):
    (tree := tmp_path / "tree").mkdir()
    (tree / "helper.py").touch()
    (tree / "dag.py").write_text(f"from pathlib import Path\nhere = Path(__file__).parent\n{code}\n")
    program = f"""
import ctypes, importlib.util, json, pathlib, subprocess, sys
from airflow_hybrid.dags.gate import tracing
tree = pathlib.Path({str(tree)!r})
sys.path[:] = [*filter(None, sys.path), str(tree)]
sys.dont_write_bytecode = True
trace = tracing.Trace(tree, tree, read_only=True)
trace.begin()
import dag
print(json.dumps(trace.end()))
"""
    seen = json.loads(printed(program, tmp_path))
    assert read in seen["read"]
    # A busy machine can make any process wait.
    assert bool(seen["outside"]) if is_outside else seen["outside"] in {"", "a wait"}


TAKEN_BACK = """
import json, pathlib, time
from types import SimpleNamespace
from airflow_hybrid.dags.bundles import released
from airflow_hybrid.dags.gate import refusals

(values := pathlib.Path("dags-image")).write_text("sha256:a")
released.WANTED_DAGS, released.release.load, refusals.show = values, lambda: {"id": "r"}, lambda *_: None
notes = {"sha256:a": {"version": "a"}, "live": {"version": "a", "runtime": "r"}}
bundle = released.Bundle(name="dags-folder")
bundle._stored = SimpleNamespace(get=lambda key: notes.get(key, {}), put=notes.__setitem__, withdraw=lambda _: None)
bundle.live, bundle._image, bundle._retry_after = "a", None, float("inf")
offers = [bundle._implied()]

bundle.live, bundle._request, notes["live"]["version"] = "b", {"version": "b", "ticket": "1"}, "b"
bundle.settle(None, {"problems": [], "busy": []})
now = time.monotonic()
for seconds in (90, 150):
    released.time = SimpleNamespace(monotonic=lambda: now + seconds)
    offers.append(bundle._implied())
print(json.dumps(offers))
"""


def test_values_that_were_taken_back_before_the_kubelet_brought_them_count_once_it_has_had_its_time(tmp_path):
    assert json.loads(printed(TAKEN_BACK, tmp_path).splitlines()[-1]) == [{}, {}, {"version": "a"}]
