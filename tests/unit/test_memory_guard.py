"""What the worker's guard reads from each kind of cgroup. tests/faults has a real task that passes the limit."""

import pytest

from ansible_collections.airflow_hybrid.cluster.images.runtime.src.airflow_hybrid.tasks.memory_guard import Cgroup

V2 = "anon 700\nfile 900\nshmem 30\nslab_reclaimable 400\n"
V1 = "rss 1\nshmem 1\ntotal_cache 900\ntotal_rss 700\ntotal_shmem 30\n"


@pytest.mark.parametrize(
    ("files", "limit"),
    [
        ({"memory.max": "2048\n", "memory.stat": V2}, 2048),
        ({"memory.max": "max\n", "memory.stat": V2}, float("inf")),
        ({"memory/memory.limit_in_bytes": "2048\n", "memory/memory.stat": V1}, 2048),
    ],
)
def test_only_memory_that_cannot_be_given_back_counts(tmp_path, files, limit):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    assert (Cgroup(tmp_path).limit(), Cgroup(tmp_path).used()) == (limit, 730)
