"""What makes status.yml fail although every container runs."""

from datetime import UTC, datetime

import pytest

from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.inventory import asked as inventory
from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.release import status
from tests.support.planning import Paper

GROUPS = dict.fromkeys(("all", "airflow_control", "airflow_database"), ("solo",))


def describe(live=None, **scheduler):
    paper, asked = Paper(), inventory.parse(GROUPS, {"solo": {}}, "/team")
    paper.deploy(asked)
    paper.record["current"]["deployed"] = {"by": "ci", "at": "noon", "commit": None}
    names = status.COMPONENTS["control"]
    containers = {name: {"active": True, "image": paper.record["current"]["image"]} for name in names}
    containers["scheduler"] |= scheduler
    facts = {
        "containers": containers,
        "health": dict.fromkeys(names, True),
        "active": [*status.SERVICES["control"], *status.SERVICES["database"]],
        "backups": [f"/{datetime.now(UTC):%Y%m%dT%H%M%SZ}-nightly.tar.age"],
        "backup_failed": False,
        "logs_refused": False,
    }
    return status.describe(asked, {"solo": facts}, paper.record, {}, live or {}, paper.secrets)


def test_a_healthy_machine_passes_and_is_told_that_it_has_the_only_backup():
    table, problems = describe()
    assert (problems, "only on solo" in table) == ([], True)


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ({"restarting": True}, "solo: scheduler is restarting."),
        ({"live": {"import_errors": {"etl.py": "NameError: x"}}}, "etl.py does not import: NameError: x"),
        ({"live": {"silent": {"solo": 2}}}, "solo: 2 of its tasks show as running"),
    ],
)
def test_each_hidden_fault_is_a_problem(fault, words):
    (problem,) = describe(**fault)[1]
    assert problem.startswith(words)
