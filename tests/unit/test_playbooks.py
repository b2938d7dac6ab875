"""The real playbooks, on inventories that they must judge without contacting a host."""

import json
import subprocess

import pytest

from lab.machine import CHECKOUT
from tests import reference
from tests.support.hosts import ansible_playbook

GOOD = """
[airflow_control]
control1
[airflow_database]
db1
[airflow_broker]
broker1
[airflow_workers]
worker1 airflow_worker_concurrency=3
worker2 airflow_worker_concurrency=3 ansible_port=2
[all:vars]
ansible_host=127.0.0.1
ansible_port=1
airflow_cluster_name={{ hostvars.db1.inventory_hostname }}
airflow_team={{ ansible_facts.never_gathered }}
"""


def plan_of(inventory, folder, *arguments):
    ansible_playbook(
        "-i", inventory, "playbooks/plan.yml", "-e", f"airflow_plan_file={folder}/plan.json", *arguments
    ).succeeds()
    return json.loads((folder / "plan.json").read_text())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "The inventory has no hosts"),
        (
            GOOD.replace("[airflow_database]", "[databases]"),
            "The group airflow_database is missing or empty. Put one host in it.",
        ),
        (GOOD.replace("[airflow_broker]", "[redis]"), "worker1, worker2: workers need a broker"),
        (
            GOOD.replace("airflow_workers]", "airflow_worker]"),
            "airflow_worker is not one of the groups. Did you mean airflow_workers?",
        ),
        (
            GOOD.replace("=3", "=three"),
            'worker1, worker2: airflow_worker_concurrency must be a whole number from 1 to 1024, and is "three"',
        ),
        (
            GOOD.replace("\ndb1", "\ndb1 airflow_worker_concurency=2"),
            "db1: airflow_worker_concurency is not a setting. Did you mean airflow_worker_concurrency?",
        ),
        (GOOD + "airflow_dags_dir=nowhere", "airflow_dags_dir: there is no folder"),
        (GOOD + "airflow_url={{ unknown }}", "control1: airflow_url cannot be read: 'unknown' is undefined"),
    ],
    ids=["empty", "no database", "no broker", "group typo", "wrong type", "near miss", "no folder", "undefined"],
)
def test_a_bad_inventory_stops_the_run_before_any_host_is_contacted(tmp_path, text, message):
    (tmp_path / "hosts.ini").write_text(text)
    assert ansible_playbook("-i", tmp_path / "hosts.ini", "site.yml").fails(message).output.count("TASK [") == 1


ALONE = "[airflow_control]\none\n[airflow_database]\none\n"
SETS = "airflow_kubeconfig=hosts.ini\nairflow_kubernetes_workers={'burst': {'concurrency': 40, 'memory': '1Gi'}}\n"
MISSPELLED = "airflow_config={'core': {'paralelism': 8}}\nairflow_control_env={'AIRFLOW__API__WORKERS': 'two'}\n"


@pytest.mark.parametrize(
    ("text", "messages"),
    [
        (
            GOOD.replace("=3 ansible_port=2", "=32 airflow_worker_memory=512Mi") + SETS + MISSPELLED,
            [
                "worker1, worker2: both workers have the address 127.0.0.1",
                "worker2: 32 slots do not fit in 512Mi",
                "burst: 40 slots do not fit in 1024Mi",
                "airflow_config: [core] paralelism is not an option of this Airflow. Did you mean parallelism?",
                "airflow_control_config: [api] workers must be a whole number",
            ],
        ),
        (ALONE + "[workers]\ntwo\n", ["workers is not one of the groups, so there are no workers"]),
    ],
    ids=["workers and options", "group"],
)
def test_what_cannot_work_is_refused_with_the_reason(tmp_path, text, messages):
    (tmp_path / "hosts.ini").write_text(text)
    ansible_playbook("-i", tmp_path / "hosts.ini", "playbooks/plan.yml").fails(*messages)


def test_another_systems_workers_may_share_the_inventory(tmp_path):
    (tmp_path / "hosts.ini").write_text(ALONE + "[workers]\ntwo\n[airflow_workers]\n")
    assert plan_of(tmp_path / "hosts.ini", tmp_path)["executors"] == ["LocalExecutor"]


def test_small_workers_behind_two_jump_hosts_pass(tmp_path):
    second = "=16 airflow_worker_memory=768Mi ansible_ssh_common_args='-J other'"
    (tmp_path / "hosts.ini").write_text(GOOD.replace("=3 ansible_port=2", second))
    assert plan_of(tmp_path / "hosts.ini", tmp_path)["limits"]["slots"] == 19


def test_the_plan_shows_what_it_derives(tmp_path):
    (tmp_path / "hosts.ini").write_bytes(GOOD.replace("\n", "\r\n").encode())
    plan = plan_of(tmp_path / "hosts.ini", tmp_path)
    assert (plan["executors"], plan["limits"]["slots"], plan["limits"]["parallelism"]) == (["CeleryExecutor"], 6, 256)


def test_a_vault_value_is_read(tmp_path):
    (tmp_path / "key").write_text("key")
    vault = ["--vault-password-file", tmp_path / "key"]
    encrypted = subprocess.check_output(
        ["ansible-vault", "encrypt_string", *vault, "--name=airflow_url", "https://vault.example.com"]
    )
    (tmp_path / "hosts.ini").write_text(GOOD)
    (tmp_path / "group_vars").mkdir()
    (tmp_path / "group_vars/all.yml").write_bytes(encrypted)
    assert plan_of(tmp_path / "hosts.ini", tmp_path, *vault)["url"] == "https://vault.example.com"


def test_the_example_inventory_is_valid_and_short(tmp_path):
    (tmp_path / "kubeconfig").touch()
    plan = plan_of("inventories/example", tmp_path, "-e", f"airflow_kubeconfig={tmp_path}/kubeconfig")
    assert plan["executors"] == ["CeleryExecutor", "KubernetesExecutor"]
    assert len((CHECKOUT / "inventories/example/hosts.yml").read_text().splitlines()) <= 30


def test_the_other_shipped_inventories_are_valid(tmp_path):
    (tmp_path / "kubeconfig").touch()
    cluster = "-e", f"airflow_kubeconfig={tmp_path}/kubeconfig"
    assert plan_of("inventories/single-node", tmp_path, *cluster)["executors"] == [
        "LocalExecutor",
        "KubernetesExecutor",
    ]
    vault = {f"vault_{name}_password": "hidden" for name in ("database", "broker")}
    plan = plan_of(
        "inventories/managed", tmp_path, *cluster, "-e", json.dumps(vault | {"vault_fernet_key": "a" * 43 + "="})
    )
    assert (list(plan["peers"]), len(plan["external"])) == (["control2.example.com"], 3)
    assert "hidden" not in json.dumps(plan)


def test_yaml_with_child_groups_and_loose_values_gives_the_plan_of_the_ini(tmp_path):
    (tmp_path / "hosts.ini").write_text(GOOD)
    (tmp_path / "hosts.yml").write_text(
        "\ufeffall: {vars: {ansible_host: 127.0.0.1, airflow_cluster_name: db1, airflow_broker_engine: Redis}}\n"
        "airflow_control: {hosts: {control1: }}\nairflow_database: {hosts: {db1: }}\n"
        "airflow_broker: {hosts: {broker1: }}\n"
        "airflow_workers: {children: {small: {hosts: {'worker[1:2]': }, vars: {airflow_worker_concurrency: '3'}}}}\n"
        "other_door: {hosts: {worker2: {ansible_port: 2}}}\n",
        newline="\r\n",
    )
    assert plan_of(tmp_path / "hosts.yml", tmp_path) == plan_of(tmp_path / "hosts.ini", tmp_path)


@pytest.mark.parametrize("name", reference.FILES)
def test_the_generated_files_are_current(name):
    assert (CHECKOUT / name).read_text() == reference.FILES[name](), "Run: make docs"
