"""Spellings that people use elsewhere, and so use here."""

import json
import re

import jinja2
import pytest

from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.contract import settings
from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.inventory import asked, external
from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.inventory.variables import VARIABLES
from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.io import context
from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.plan import backups, run_checks, topology
from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.plan.roles import Roles
from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.refusal import PlanError
from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.release import record
from lab.machine import CHECKOUT
from tests.support.planning import FACTS, Paper, parse

OWN_REGISTRY = {"airflow_image_repository": "registry.example.com/airflow"}


@pytest.mark.parametrize(
    ("name", "typed", "clean"),
    [
        ("ansible_host", "Host.Example.com.", "host.example.com"),
        ("airflow_address", "[FD00:0::1]", "fd00::1"),
        ("airflow_url", "https://airflow.example.com.:444/a", "https://airflow.example.com:444/a"),
        ("airflow_url", "https://[FD00:0::1]:443/", "https://[fd00::1]"),
        ("airflow_package_no_proxy", "*.corp, [fd00::1], 10.0.0.0/8", [".corp", "fd00::1", "10.0.0.0/8"]),
        ("airflow_package_no_proxy", "*", ["*"]),
        ("airflow_config", {"core": None, "api": {}}, {}),
        ("airflow_webserver_config", "", None),
        ("airflow_package_proxy", " ", None),
        *((name, "", None) for name, it in VARIABLES.items() if it.path and name != "airflow_dags_dir"),
    ],
)
def test_it_equals_the_clean_spelling(name, typed, clean):
    assert parse(**OWN_REGISTRY, **{name: typed}) == parse(**OWN_REGISTRY, **{name: clean})


@pytest.mark.parametrize(
    ("name", "typed", "message"),
    [
        ("airflow_address", "fe80::1%eth0", "a DNS name or an IP address"),
        ("airflow_address", "10.0.0.", "a DNS name or an IP address"),
        ("airflow_address", "fd00::1", "control1: an image's name cannot hold an IPv6 address"),
        ("airflow_url", "https://fd00::1/", "airflow_url has a"),
        ("airflow_package_no_proxy", "10.*", "such as .corp"),
        # Each may come from a look-up that found nothing.
        ("airflow_dags_dir", "", "is empty"),
        ("airflow_admin_password", "", "1 to 500 bytes"),
        ("airflow_fernet_key", "", "1 to 500 bytes"),
    ],
)
def test_what_cannot_be_meant_is_still_refused(name, typed, message):
    with pytest.raises(PlanError, match=message):
        parse(**{name: typed})


@pytest.mark.parametrize("days", [1, 7])
def test_a_retention_may_be_shorter_than_the_longest_task(days):
    assert parse(airflow_retention_days=days)["cluster"]["config"]["hybrid"] == {"retention_days": days}


def on_ipv6():
    names = {"control": ["c1", "c2"], "database": ["db"], "broker": ["mq"], "workers": ["w"]}
    hosts = [host for members in names.values() for host in members]
    groups = {f"airflow_{group}": members for group, members in names.items()} | {"all": hosts}
    given = {host: OWN_REGISTRY | {"ansible_host": f"fd00::{at}"} for at, host in enumerate(hosts, 1)}
    return asked.parse(groups, given, "/")


def test_an_ipv6_address_has_brackets_wherever_a_port_may_follow():
    rollout = (paper := Paper()).deploy(inventory := on_ipv6())
    scheduler = json.loads(rollout["control"]["scheduler"]["files"]["settings.json"])
    found = settings.environment(scheduler, lambda secret: secret)
    assert found["AIRFLOW__API__BASE_URL"] == "https://[fd00::1]"
    assert found["AIRFLOW__CORE__EXECUTION_API_SERVER_URL"] == "https://[fd00::1]:8443/execution/"
    assert "@[fd00::3]:6432/" in found["AIRFLOW__DATABASE__SQL_ALCHEMY_CONN"]
    assert "@[fd00::4]:6379/" in found["AIRFLOW__CELERY__BROKER_URL"]
    assert backups.settings("db1", paper.plan, inventory, paper.secrets)["copies"][0].startswith(
        "https://[fd00::1]:8443/"
    )
    assert paper.secrets["certificates"]["control"]["names"] == ["fd00::1"]


@pytest.mark.parametrize("ipv6", [False, True])
def test_nginx_listens_on_ipv6_where_its_host_has_an_address(ipv6):
    (paper := Paper()).deploy(inventory := on_ipv6())
    facts = FACTS | {"ipv6": ipv6, "secrets": None, "trusts": {}, "backs_up": False}
    inventory["cluster"]["package_ca"] = None
    plan = topology.make(inventory, {"c1": facts}, paper.record)
    roles = Roles(plan, inventory, paper.secrets, {"record": None, "secrets": None}, context.servers_conf())
    templates = jinja2.Environment(loader=jinja2.FileSystemLoader(CHECKOUT / "roles"), undefined=jinja2.StrictUndefined)
    templates.filters["regex_escape"] = re.escape
    text = "".join(
        templates.get_template(f"{role}/templates/nginx.conf.j2").render({f"{role}_plan": roles.of("c1", facts)[role]})
        for role in ("gateway", "registry")
    )
    ports = ["443", "8443", "5000"]
    assert set(re.findall(r"listen (\S+) ssl;", text)) == {*ports, *(f"[::]:{port}" for port in ports if ipv6)}
    assert "server [fd00::2]:8080;" in text


def test_their_services_may_have_ipv6_addresses():
    cluster = parse(airflow_log_bucket="https://[fd00::9]/logs", airflow_package_proxy="http://[fd00::8]")["cluster"]
    cluster["broker_url"] = external.broker_url("rediss://[fd00::7]/0")
    assert external.doors(external.services(cluster), ["workers"]) | external.proxy_door(cluster) == {
        "airflow_broker_url": "[fd00::7]:6379",
        "airflow_log_bucket": "[fd00::9]:443",
        "airflow_package_proxy": "[fd00::8]:80",
    }


def test_the_ipv6_loopback_is_refused_once_others_need_it():
    inventory = parse({}, airflow_address="::1", airflow_kubeconfig="k", **OWN_REGISTRY)
    problems = run_checks.hosts(
        inventory, dict.fromkeys(inventory["hosts"], FACTS), record.load(None), {"name": "airflow"}
    )
    assert "control1: other hosts and pods cannot reach it at ::1. Set its airflow_address." in problems
