"""Rotation, retention and uninstall."""

from cryptography.fernet import Fernet

from tests.support import data, hosts
from tests.support.waiting import eventually


def test_a_rotation_fails_no_task_even_on_a_draining_worker(team, stored, work, airflow, tmp_path):
    work.begin()
    team.change_runtime()
    team.deploy().succeeds()
    before, image = hosts.kept("secrets"), hosts.kept("record")["current"]["image"]
    work.trigger("stream", count=60)
    team.change_runtime()

    assert team.play("playbooks/rotate.yml").succeeds().changed >= {"control1", "db1", "broker1", "worker1", "worker2"}
    after = hosts.kept("secrets")
    assert {name for name, value in before["passwords"].items() if after["passwords"][name] == value} == {"jwt"}
    assert all(after["certificates"][name]["key"] != pair["key"] for name, pair in before["certificates"].items())
    assert hosts.kept("record")["current"]["image"] == image
    encrypted = data.sql("SELECT val FROM variable WHERE key = 'stored'")
    assert after["fernet_keys"][0] not in before["fernet_keys"]
    assert Fernet(after["fernet_keys"][0]).decrypt(encrypted) == b"the stored value"
    redis = "REDISCLI_AUTH=%s redis-cli --tls --insecure ping 2>&1"
    assert "WRONGPASS" in hosts.host("broker1").check_output(redis, before["passwords"]["broker"])

    airflow.headers = data.log_in(tmp_path).headers
    work.all_ran_once()
    stored.is_all_there()
    team.status().succeeds()


def test_a_retention_prunes_old_history_and_logs_and_no_more(team, stored, airflow):
    old = airflow.run("hybrid_routing")
    then = "now() - interval '40 days'"
    data.sql(f"UPDATE dag_run SET start_date = {then}, end_date = {then} WHERE run_id = '{old.id}'")
    control, folder = hosts.host("control1"), f"/var/lib/airflow-hybrid/logs/dag_id=hybrid_routing/run_id={old.id}"
    control.check_output("find %s -exec touch --date='40 days ago' {} +", folder)
    lasting = airflow.run("hybrid_routing")
    control.check_output("find %s -exec touch --date='40 days ago' {} +", folder.replace(old.id, lasting.id))
    data.sql(f"UPDATE dag_run SET start_date = {then} WHERE run_id = '{lasting.id}'")
    assert old.task("on_pod").result() in "".join(old.task("on_pod").printed_lines())

    team.set(airflow_retention_days=30)
    team.deploy().succeeds()
    eventually(lambda: data.sql(f"SELECT count(*) FROM dag_run WHERE run_id = '{old.id}'") == "0", "the old run to go")
    eventually(lambda: not control.file(folder).exists, "its logs to go")
    lasting.task("on_pod").logs("Running on")
    stored.is_all_there()


def test_an_uninstall_keeps_the_data_for_the_next_deploy(team, stored):
    hosts.host("control1").check_output("touch /etc/systemd/system/airflow-theirs.service")
    team.play("playbooks/uninstall.yml").succeeds()
    assert hosts.host("control1").check_output("cd /etc/systemd/system && ls -d airflow*") == "airflow-theirs.service"
    assert hosts.running("control1", "worker1", "worker2") == {"control1": [], "worker1": [], "worker2": []}
    assert not any(hosts.listens(f"172.29.77.{host}", port) for host, port in [(10, 443), (11, 6432), (12, 6379)])
    assert team.play("playbooks/uninstall.yml").succeeds().changed == set()
    team.deploy().succeeds()
    stored.is_all_there()
