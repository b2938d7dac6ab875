import pytest

from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.plan import host_checks, topology
from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.release import record
from tests.support.planning import FACTS, parse

BARE = FACTS | {"system": "debian 13", "disk": 50_000, "clock": 1.5, "ports": [22]}


def problems(host, **facts):
    asked = parse()
    surveyed = dict.fromkeys(asked["hosts"], BARE) | {host: BARE | facts}
    return list(host_checks.problems(topology.make(asked, surveyed, record.load(None)), surveyed, BARE))


@pytest.mark.parametrize(
    ("host", "facts", "message"),
    [
        ("db1", {"system": "rocky 9.4"}, "db1 runs rocky 9.4, and needs Debian's postgresql"),
        ("worker2", {"architecture": "aarch64"}, "worker2 is aarch64 and control1 is x86_64"),
        ("worker1", {"clock": -600}, "The clocks of worker1 and control1 differ by 602 s"),
        ("control1", {"memory": 990}, "control1 has 990 MiB of memory, and needs 1800 MiB as control"),
        ("worker1", {"disk": 900}, "worker1 has 900 MiB of free disk"),
        ("broker1", {"ports": [6379]}, "broker1: the port 6379 is in use"),
    ],
)
def test_an_unfit_host_is_named_with_the_cause(host, facts, message):
    (problem,) = problems(host, **facts)
    assert message in problem


@pytest.mark.parametrize(
    ("host", "facts"),
    [
        ("worker1", {"system": "rocky 9.4", "docker": True}),
        ("db1", {"architecture": "aarch64"}),
        ("worker1", {"ports": [443, 8080]}),
        ("control1", {"owner": {"name": "airflow"}, "ports": [443], "disk": 10}),
    ],
)
def test_what_does_not_matter_on_a_host_is_not_refused(host, facts):
    assert problems(host, **facts) == []
