import json
import time

import pytest
import requests
import yaml

from tests.daily.inventory import TOKEN
from tests.support import alert_cases, hosts
from tests.support.their_tools import Prometheus
from tests.support.waiting import eventually


@pytest.fixture(scope="module")
def prometheus(repository, theirs):
    repository.reset()
    repository.converge()
    it = Prometheus(theirs, hosts.CONTROL_ADDRESS, TOKEN, hosts.kept("secrets")["ca"]["certificate"])
    it.shows("airflow_hybrid_worker_up", "worker", {"worker1": 1, "worker2": 1})
    return it


@pytest.mark.parametrize("login", ["", "Bearer wrong", f"Basic {TOKEN}"])
def test_the_endpoint_asks_for_its_token(airflow, login):
    answer = requests.get(f"{airflow.url}/metrics", headers={"Authorization": login}, verify=airflow.ca_file, timeout=9)
    assert (answer.status_code, answer.text) == (401, "")


def test_prometheus_has_our_figures_and_airflows_own(prometheus):
    ask = prometheus.ask
    assert ask("airflow_hybrid_components_up", "component") == {"scheduler": 1, "dag-processor": 1, "triggerer": 1}
    assert ask("airflow_hybrid_queue_slots", "queue").items() >= {"default": 4, "near_data": 2}.items()
    assert set(ask("airflow_hybrid_skew", "host").items()) == {("control1", 0), ("worker1", 0), ("worker2", 0)}
    assert ask("airflow_hybrid_disk_free_bytes > 0", "host").keys() == {"control1", "db1", "worker1", "worker2"}
    assert 0 < time.time() - ask("airflow_hybrid_backup_timestamp_seconds")["airflow"] < 4 * 3600
    expiry = ask("airflow_hybrid_certificate_expiry_timestamp_seconds", "certificate")
    assert round((expiry["people"] - time.time()) / 86400) in {819, 820}
    assert ask("airflow_scheduler_heartbeat_total")["airflow"] > 0
    assert ask("airflow_pool_open_slots", "pool_name")["default_pool"] > 0


def test_a_backlog_shows(prometheus, fill, markers):
    wide, _ = fill(4)
    prometheus.shows('airflow_hybrid_tasks{queue="default"}', "state", {"running": 4, "queued": 2})
    prometheus.shows("airflow_hybrid_worker_slots_busy", "worker", {"worker1": 2, "worker2": 2})
    markers.each_ran_once(wide)


def test_an_alert_fires_when_a_worker_stops(prometheus):
    firing = 'ALERTS{alertstate="firing", alertname="AirflowWorkerDown"}'
    assert prometheus.ask(firing) == {}
    hosts.machine("worker2").stop()
    try:
        prometheus.shows(firing, "worker", {"worker2": 1})
    finally:
        hosts.machine("worker2").start()
    prometheus.shows(firing, "worker", {})


def test_each_alert_fires_after_its_time_and_only_for_what_is_ill(prometheus, theirs):
    (group,) = yaml.safe_load(theirs.host.file("/srv/alerts.yaml").content)["groups"]
    assert {rule["alert"] for rule in group["rules"]} == alert_cases.CASES.keys()
    theirs.install("promtool")
    theirs.write("/srv/alert-cases.json", json.dumps(alert_cases.for_promtool("/srv/alerts.yaml")))
    assert "SUCCESS" in theirs.host.check_output("promtool test rules /srv/alert-cases.json")


def test_service_logs_are_in_the_journal(team):
    journal = hosts.host("control1").check_output
    for name in ("api-server", "scheduler", "dag-processor", "triggerer"):
        assert "[info" in journal(f"journalctl --unit=airflow@{name}")
    eventually(lambda: "ready" in hosts.host("worker2").check_output("journalctl -t airflow-worker"), "a worker's log")
