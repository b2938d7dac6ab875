"""What Ubuntu's LTS releases have in another version than Debian, or not at all."""

import json
import subprocess
from datetime import UTC, datetime
from pathlib import Path

import ansible
import pytest

from ansible_collections.airflow_hybrid.cluster.plugins.modules import survey
from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.plan import host_checks, topology
from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.release import record
from lab import programs
from lab.machine import CHECKOUT
from tests.support.planning import FACTS, parse

MOMENT = datetime(2030, 1, 2, 3, 4, 5, tzinfo=UTC).timestamp()
PLUGINS = "ansible_collections.airflow_hybrid.cluster.plugins"


@pytest.fixture(scope="module")
def oldest_python(tmp_path_factory):
    """Runs a program as a host would, with the standard library and Ansible's module_utils alone."""
    folder = tmp_path_factory.mktemp("host")
    (folder / "ansible").symlink_to(Path(ansible.__file__).parent)
    places = folder, CHECKOUT / ".collections", CHECKOUT / "charts/airflow-hybrid", CHECKOUT / "roles/backup/files"

    def run(program):
        words = [programs.oldest_python(), "-Bsc", program]
        environment = {"PYTHONPATH": ":".join(map(str, places)), "TZ": "EST5"}
        done = subprocess.run(words, env=environment, capture_output=True, text=True, timeout=60, check=False)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return run


def test_all_that_runs_on_a_host_loads_in_python_3_10(oldest_python):
    names = [f"{PLUGINS}.{it.parent.name}.{it.stem}" for it in CHECKOUT.glob("plugins/module*/*.py")]
    names += ["backup", "report", "services.log_retention"]
    program = f"import sys; [__import__(it) for it in {names}]; print(list(sys.version_info[:2]))"
    assert oldest_python(program) == [3, 10]


@pytest.mark.parametrize("fraction", ["", ".5", ".12345", ".123456789"])
def test_a_containers_start_is_read_however_many_digits_docker_gives(oldest_python, fraction):
    state = {"State": {"StartedAt": f"2030-01-02T03:04:05{fraction}Z"}}
    container = f"types.SimpleNamespace(running=lambda: {state})"
    found = oldest_python(f"import types, {PLUGINS}.modules.components as it; print(it.started_at({container}))")
    assert found == pytest.approx(MOMENT + float(fraction or 0), abs=1e-5, rel=0)


def test_the_newest_backups_time_is_read_from_its_name(oldest_python, tmp_path):
    for name in ("20300101T000000Z-nightly.tar.age", "20300102T030405Z-manual.tar.age"):
        (tmp_path / name).touch()
    assert oldest_python(f"import pathlib, report; print(report.newest(pathlib.Path('{tmp_path}')))") == MOMENT


def planned(system, variables=None, **facts):
    asked = parse(**variables or {})
    found = dict.fromkeys(asked["hosts"], FACTS | {"system": system, "owner": {"id": "ours"}} | facts)
    return topology.make(asked, found, record.load(None)), found


@pytest.mark.parametrize(
    ("system", "facts", "wanted"),
    [
        ("ubuntu 22.04", {}, {"docker-buildx", "debian-archive-keyring"}),
        ("ubuntu 24.04", {"docker": True, "packages": ["docker.io"]}, {"docker-buildx", "debian-archive-keyring"}),
        # Docker's own packages bring their builder, and conflict with Ubuntu's.
        ("ubuntu 24.04", {"docker": True}, {"debian-archive-keyring"}),
        ("debian 13", {}, {"docker-buildx"}),
        ("debian 12", {}, set()),
    ],
)
def test_the_control_host_gets_what_a_bake_needs(system, facts, wanted):
    hosts, for_a_bake = planned(system, **facts)[0]["hosts"], {"docker-buildx", "debian-archive-keyring"}
    assert for_a_bake & set(hosts["control1"]["missing_packages"]) == wanted
    assert not for_a_bake & set(hosts["worker1"]["missing_packages"])


def test_the_survey_sees_each_package_that_the_plan_installs():
    plan, _ = planned("ubuntu 24.04", docker=True, packages=survey.PACKAGES)
    assert "docker.io" in survey.PACKAGES
    assert [it for host in plan["hosts"].values() for it in host["missing_packages"]] == []


def test_a_redis_that_cannot_read_our_configuration_is_refused():
    (problem,) = host_checks.problems(*planned("ubuntu 22.04"), FACTS)
    assert problem.startswith("broker1 runs ubuntu 22.04, whose Redis")
    assert not list(host_checks.problems(*planned("ubuntu 22.04", {"airflow_broker_engine": "rabbitmq"}), FACTS))
    assert not list(host_checks.problems(*planned("ubuntu 24.04"), FACTS))


def test_no_unit_gives_install_an_owner():
    """The one in Rust takes only a name there, and no host has a user for the containers' id."""
    lines = [line for unit in CHECKOUT.glob("roles/*/*/*.service*") for line in unit.read_text().splitlines()]
    installs = [line for line in lines if "=install " in line]
    assert installs
    assert [line for line in installs if "--owner" in line or "--group" in line] == []


def test_needrestart_spares_the_units_that_hold_tasks_and_no_others():
    ours = ["airflow@scheduler.service", "airflow-worker@1a2b3c4d.service", "airflow-dags@worker-1a2b3c4d.service"]
    program = """
        do(shift);
        my %rules = %{$nrconf{override_rc}};
        for my $unit (@ARGV) { print "$unit " if grep { $unit =~ $_ and !$rules{$_} } keys %rules }
    """
    rules = CHECKOUT / "roles/host/files/needrestart/airflow-hybrid.conf"
    words = ["perl", "-e", program, rules, *ours, "airflow-theirs.service"]
    assert subprocess.check_output(words, text=True).split() == ours
