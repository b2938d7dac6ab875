"""examples/team, deployed to the lab by the installed collection."""

import shutil

import pytest
import yaml

from lab.machine import CHECKOUT, LOCAL
from tests.support import data
from tests.support.installed import Installed
from tests.support.theirs import ADDRESS, PASSWORD
from tests.support.waiting import eventually


@pytest.fixture(scope="module")
def warehouse(theirs):
    theirs.postgresql()
    return lambda statement: theirs.host.check_output("runuser -u postgres -- psql meta -c %s", statement)


@pytest.mark.parametrize("source", ["tarball", "git"])
def test_a_team_deploys_from_its_own_repository(warehouse, tmp_path, source):
    installed = Installed(tmp_path, source)
    inventory, lab = installed.repository / "inventory", CHECKOUT / "inventories/lab"
    shutil.copy(lab / "hosts.yml", inventory)
    variables = yaml.safe_load((lab / "group_vars/all.yml").read_text())
    variables |= {"lab_dir": str(LOCAL), "airflow_dags_dir": "../dags"}
    variables |= {"warehouse_host": ADDRESS, "warehouse_user": "meta", "warehouse_password": PASSWORD}
    (inventory / "group_vars/all/warehouse.yml").write_text(yaml.safe_dump(variables))
    (installed.repository / "dags/source.txt").write_text(source)
    assert "control1" in installed.play("site").succeeds().changed
    assert installed.play("site").succeeds().changed == set()
    installed.play("status").succeeds()

    warehouse("SET ROLE meta; DROP TABLE IF EXISTS orders; CREATE TABLE orders (region text, quantity int, price real)")
    run = data.log_in(tmp_path).trigger("sales_report")
    eventually(lambda: run.task("orders_exist").state == "up_for_reschedule", "the sensor to wait")
    warehouse("INSERT INTO orders VALUES ('north', 2, 1.5), ('north', 1, 4), ('south', 10, 0.25)")
    assert run.succeeds().task("total").result() == 9.5
    assert [task.hostname[:20] for task in run.tasks("revenue")] == ["sales-report-revenue"] * 2
