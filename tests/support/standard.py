"""The cluster that most tests share: every test DAG, and values with awkward characters."""

import shutil
import textwrap

from lab import engine
from lab.machine import CHECKOUT
from tests.support import data, hosts
from tests.support.team import Team


def founded(folder):
    team = Team.found(folder)
    (team.dags / "hybrid_routing.py").unlink()
    shutil.copytree(CHECKOUT / "tests/dags", team.dags, dirs_exist_ok=True, ignore=shutil.ignore_patterns("__*"))
    variables = (CHECKOUT / "tests/support/awkward.yml").read_text().removeprefix("---\n")
    (team.folder / "inventory/awkward.yml").write_text("all:\n  vars:\n" + textwrap.indent(variables, "    "))
    return team


def deployed(folder):
    engine.connect()
    team = founded(folder / "team")
    team.change_code()
    team.mark_start()
    if hosts.is_deployed():
        _store_what_a_dag_reads(folder)
    team.deploy_aloud()
    _store_what_a_dag_reads(folder)
    return team


def _store_what_a_dag_reads(folder):
    """Only a first deploy lets reads_at_import.py pass without them."""
    airflow = data.log_in(folder)
    airflow.put("variables", {"key": "greeting", "value": "hello"})
    airflow.put("connections", {"connection_id": "warehouse", "conn_type": "generic"})
